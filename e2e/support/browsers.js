// Browsers with no driver attached.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import config from '../playwright.config.js';

const { executablePath, args } = config.use.launchOptions;
const COMMANDS = {
  chromium: (profile, url) => [executablePath, '--headless', ...args, ...(process.getuid() === 0 ? ['--no-sandbox'] : []), `--user-data-dir=${profile}`, '--remote-debugging-port=0', url],
  firefox(profile, url, proxy) {
    const { hostname, port } = new URL(proxy);
    const settings = { type: 1, http: hostname, http_port: Number(port), ssl: hostname, ssl_port: Number(port), failover_direct: false, allow_bypass: false };
    const preferences = Object.entries(settings).map(([name, value]) => `user_pref("network.proxy.${name}", ${JSON.stringify(value)});`);
    writeFileSync(join(profile, 'user.js'), preferences.join('\n'));
    return [process.env.SNUG_FIREFOX ?? 'firefox-esr', '--headless', '--no-remote', '--profile', profile, url];
  },
  webkit: (_, url) => ['xvfb-run', '-a', process.env.SNUG_WEBKIT ?? 'MiniBrowser', url],
};

/**
 * Opens `url`. Firefox's own background requests go to `proxy`, and so nowhere else.
 * `ended` rejects when the browser ends, and `stop` ends it as logging out would.
 * @type {(name: 'chromium' | 'firefox' | 'webkit', profile: string, url: string, proxy: string) => { group: number, ended: Promise<never>, stop(): Promise<void> }}
 */
export function startBrowser(name, profile, url, proxy) {
  const [program, ...parameters] = COMMANDS[name](profile, url, proxy);
  // This names no language, so numbers are written the American way.
  const env = { ...process.env, LC_ALL: 'C.UTF-8', XDG_DATA_HOME: profile, XDG_CACHE_HOME: profile };
  const child = spawn(program, parameters, { stdio: 'ignore', detached: true, env });
  const exited = once(child, 'exit');
  return {
    group: child.pid,
    ended: exited.then(() => Promise.reject(new Error(`${program} ended early`))),
    async stop() {
      if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, 'SIGTERM');
      await exited;
    },
  };
}
