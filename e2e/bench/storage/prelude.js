// The least that puts an app's db frames on a port.
{
  const page = window.parent;
  /** @type {MessagePort} */
  let port;
  let batch = '';
  const flush = () => {
    if (batch) port.postMessage(batch);
    batch = '';
  };
  window.parent = {
    postMessage(frame) {
      if (!frame.op) return page.postMessage(frame, '*');
      if (!batch) queueMicrotask(flush);
      batch += (batch && '\n') + JSON.stringify(frame);
      if (batch.length >= 64 * 1024) flush();
    },
  };
  class FrameEvent extends MessageEvent {
    #frame;
    constructor(/** @type {object} */ frame) {
      super('message');
      this.#frame = frame;
    }
    get data() {
      return this.#frame;
    }
  }
  addEventListener('message', ({ ports }) => {
    if (!ports[0]) return;
    [port] = ports;
    port.onmessage = ({ data }) => data.split('\n').forEach((line) => dispatchEvent(new FrameEvent(JSON.parse(line))));
  });
}
