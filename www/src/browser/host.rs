//! The public API of `snug.js`, in Rust's types.

use gloo_events::EventListener;
use js_sys::{Array, Function, Promise, Reflect};
use serde::{Serialize, de::DeserializeOwned};
use snug_schemas::{
    api::{App, AppSource, Endpoint, HostStatus, ModelSettings, ProblemCode, RelayOptions},
    full::protection::ProtectionStatus,
    json::Json,
    relay::Connection,
};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Element, EventTarget};

use super::{Options, Result, from_js, listen, to_js};

#[wasm_bindgen(raw_module = "./host/snug.js")]
extern "C" {
    #[wasm_bindgen(js_name = openHost)]
    fn open_host(options: JsValue) -> Promise;
    fn wipe() -> Promise;
}

#[wasm_bindgen]
extern "C" {
    type JsHost;
    #[wasm_bindgen(method, js_name = canCancel)]
    fn can_cancel(this: &JsHost) -> bool;

    #[wasm_bindgen(extends = EventTarget)]
    type JsView;
    #[wasm_bindgen(method)]
    fn unmount(this: &JsView);
}

#[derive(Clone, Default, Serialize)]
pub struct OpenOptions {
    pub relay: Option<RelayOptions>,
    pub passphrase: Option<String>,
    pub recover: bool,
}

#[derive(Clone)]
pub struct Host(EventTarget);

/// A running app. It stops when this is dropped.
pub struct View {
    view: JsView,
    listeners: Vec<EventListener>,
}

impl Host {
    pub async fn open(options: &OpenOptions) -> Result<Self> {
        Ok(Self::from_object(JsFuture::from(open_host(to_js(options)?)).await?))
    }

    /// Closes the host in every tab, and erases its user file.
    pub async fn wipe() -> Result<()> {
        JsFuture::from(wipe()).await?;
        Ok(())
    }

    pub fn from_object(host: JsValue) -> Self {
        Self(host.unchecked_into())
    }

    pub fn object(&self) -> &EventTarget {
        &self.0
    }

    /// Calls a method with a tuple of arguments, or with `()`.
    pub async fn call<T: DeserializeOwned>(&self, method: &str, arguments: impl Serialize) -> Result<T> {
        let arguments = to_js(&arguments)?.dyn_into::<Array>().unwrap_or_default();
        from_js(&self.call_js(method, &arguments.to_vec()).await?)
    }

    /// For a method that takes or gives what JSON cannot hold.
    pub async fn call_js(&self, method: &str, arguments: &[JsValue]) -> Result<JsValue> {
        let method: Function = Reflect::get(&self.0, &method.into())?.unchecked_into();
        let answer = Reflect::apply(&method, &self.0, &arguments.iter().collect())?;
        Ok(JsFuture::from(Promise::resolve(&answer)).await?)
    }

    pub fn on<T: DeserializeOwned>(&self, event: &'static str, hear: impl Fn(T) + 'static) -> EventListener {
        listen(&self.0, event, hear)
    }

    pub fn status(&self) -> Result<HostStatus> {
        from_js(&Reflect::get(&self.0, &"status".into())?)
    }

    pub fn can_cancel(&self) -> bool {
        self.0.unchecked_ref::<JsHost>().can_cancel()
    }

    pub async fn apps(&self) -> Result<Vec<App>> {
        self.call("apps", ()).await
    }

    pub async fn install(&self, source: &AppSource) -> Result<App> {
        self.call("install", (source,)).await
    }

    pub async fn update(&self, id: &str, source: &AppSource) -> Result<App> {
        self.call("update", (id, source)).await
    }

    pub async fn remove(&self, id: &str) -> Result<()> {
        self.call("remove", (id,)).await
    }

    /// The view does not show the `quiet` problems.
    pub async fn mount(&self, id: &str, element: &Element, quiet: &[ProblemCode]) -> Result<View> {
        #[derive(Serialize)]
        struct MountOptions<'a> {
            quiet: &'a [ProblemCode],
        }
        let view =
            self.call_js("mount", &[id.into(), element.into(), to_js(&MountOptions { quiet })?]).await?;
        Ok(View { view: view.unchecked_into(), listeners: Vec::new() })
    }

    pub async fn model(&self) -> Result<Option<ModelSettings>> {
        self.call("model", ()).await
    }

    pub async fn set_model(&self, endpoint: Option<Endpoint>) -> Result<()> {
        self.call("setModel", (endpoint,)).await
    }

    pub async fn connections(&self) -> Result<Vec<Connection>> {
        self.call("connections", ()).await
    }

    pub async fn declare_connection(&self, id: &str, requirement: &Json) -> Result<()> {
        self.call("declareConnection", (id, requirement)).await
    }

    pub async fn revoke_connection(&self, id: &str, slot: &str) -> Result<()> {
        self.call("revokeConnection", (id, slot)).await
    }

    pub async fn protection(&self) -> Result<ProtectionStatus> {
        self.call("protection", ()).await
    }

    /// Gives the recovery key.
    pub async fn protect(&self, passphrase: &str, options: Options) -> Result<String> {
        from_js(&self.call_js("protect", &[passphrase.into(), options.into()]).await?)
    }

    pub async fn unprotect(&self, options: Options) -> Result<()> {
        self.call_js("unprotect", &[options.into()]).await.map(drop)
    }

    pub async fn change_passphrase(&self, passphrase: &str) -> Result<()> {
        self.call("changePassphrase", (passphrase,)).await
    }
}

impl View {
    pub fn object(&self) -> &EventTarget {
        &self.view
    }

    pub fn on<T: DeserializeOwned>(mut self, event: &'static str, hear: impl Fn(T) + 'static) -> Self {
        self.listeners.push(listen(&self.view, event, hear));
        self
    }
}

impl Drop for View {
    fn drop(&mut self) {
        self.view.unmount();
    }
}
