//! Gates 8 and 9: the credential goes in, with a token that is still good, and the request goes out.

use reqwest::header::HeaderMap;
use snug_schemas::{
    connection::Kind,
    error::{Code, WireError},
    net::Method,
    relay::NetOutcome,
};

use super::{Executor, Sent, grants::Grant, response, target::Target};
use crate::{
    credential::{Credential, Outgoing},
    error::Trouble,
    oauth::{ACCESS_TOKEN, REFRESH_TOKEN},
    store::record,
    upstream::Upstream,
};

/// A request that has passed the earlier gates.
pub struct Passed<'a> {
    pub grant: &'a Grant,
    pub method: Method,
    pub target: &'a Target,
    pub body: Option<&'a str>,
}

impl Executor {
    pub(super) async fn send(
        &self,
        request: &Passed<'_>,
        headers: HeaderMap,
    ) -> Result<NetOutcome, WireError> {
        let grant = request.grant;
        let stored = grant.credential(&self.store)?;
        if let Some(class) = grant.class {
            return self.send_to_device(class, stored, request, headers).await;
        }
        let kind = grant.row.current.requirement.kind;
        if !kind.is_oauth() {
            return self.send_with(stored, request, headers).await;
        }

        let has_token = stored.values.contains_key(ACCESS_TOKEN);
        // Some tokens never run out, and come with no lifetime and no way to renew them.
        let can_renew = kind == Kind::Oauth2ClientCreds || stored.values.contains_key(REFRESH_TOKEN);
        if !has_token || can_renew && stored.session.is_due() {
            return match self.renew(grant, stored).await {
                Ok(renewed) => self.send_with(&renewed, request, headers).await,
                Err(error) if error.retryable && has_token && !stored.session.has_ended() => {
                    self.send_with(stored, request, headers).await
                }
                Err(error) => Err(error),
            };
        }

        let answer = self.send_with(stored, request, headers.clone()).await?;
        if !matches!(&answer, NetOutcome::Response { status, .. } if status.get() == 401) {
            return Ok(answer);
        }
        match self.renew(grant, stored).await {
            Ok(renewed) if !request.method.is_write() => self.send_with(&renewed, request, headers).await,
            // A write may have had an effect, whatever its status says. The app's next try has the new token.
            _ => Ok(answer),
        }
    }

    async fn send_with(&self, credential: &Credential, request: &Passed<'_>, headers: HeaderMap) -> Sent {
        self.send_by(&self.upstream, credential, request, headers).await
    }

    pub(super) async fn send_by(
        &self,
        upstream: &Upstream,
        credential: &Credential,
        request: &Passed<'_>,
        headers: HeaderMap,
    ) -> Sent {
        let &Passed { grant, method, target, body } = request;
        // The owner may have revoked while the request waited for a token, or for its turn.
        let (key, approved_at) = (&grant.row.key, &grant.row.approved_at);
        let stands =
            |it: &Grant| it.row.key == *key && it.is_approved() && it.row.approved_at == *approved_at;
        if !self.grants.of_app(&self.store, key.space, &key.app_id)?.iter().any(stands) {
            let message = format!("the connection `{}` changed while the request waited", key.slot);
            return Err(WireError::new(Code::NetNotApproved, message));
        }
        let now = record::now() / 1000;
        let injected = credential
            .inject(&Outgoing { method, url: &target.url, body: body.unwrap_or_default(), now }, headers);
        let injected = injected.map_err(|cause| grant.auth_failed(&cause))?;
        response::exchange(upstream, method, target, injected, body.map(Into::into)).await
    }

    async fn renew(&self, grant: &Grant, spent: &Credential) -> Result<Credential, WireError> {
        let requirement = &grant.row.current.requirement;
        let values = self.renewals.renew(&grant.row, spent.values.get(ACCESS_TOKEN)).await;
        let values = values.map_err(|trouble| match trouble {
            Trouble::Refused(_) if requirement.kind == Kind::Oauth2AuthCode => {
                grant.auth_failed(&format!("sign in again ({trouble})"))
            }
            Trouble::Refused(_) => grant.auth_failed(&trouble.to_string()),
            Trouble::Down(_) => WireError::new(Code::NetFetchFailed, format!("no token came, as {trouble}")),
        })?;
        Ok(Credential::new(requirement, values).map_err(|cause| grant.auth_failed(&cause))?.succeeding(spent))
    }
}
