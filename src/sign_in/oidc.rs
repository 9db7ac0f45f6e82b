//! OpenID Connect, by the authorisation code flow with PKCE.
//!
//! Nothing is stored for a sign-in that has only begun. The browser holds one secret, and the state,
//! the nonce and the verifier all follow from it.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreGenderClaim, CoreJweContentEncryptionAlgorithm,
    CoreJwsSigningAlgorithm, CoreProviderMetadata,
};
use openidconnect::{
    AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet,
    EndpointSet, IdToken, IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge,
    PkceCodeVerifier, RedirectUrl, Scope, TokenResponse, UserInfoClaims,
};
use secrecy::ExposeSecret;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::people::identities::Identity;
use crate::secrets::{self, SecretRef};
use crate::{clip, http};

const PATIENCE: Duration = Duration::from_secs(15);

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    issuer: IssuerUrl,
    client_id: String,
    pub(super) client_secret: Option<SecretRef>,
    /// Beyond `openid`, `email` and `profile`.
    #[serde(default)]
    scopes: Vec<String>,
    groups_claim: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Others(BTreeMap<String, Value>);

impl openidconnect::AdditionalClaims for Others {}

/// One sign-in, from the browser's leaving to its return.
pub struct Flow<'a> {
    all: &'a super::Settings,
    settings: &'a Settings,
    http: reqwest::Client,
    client: Client,
    secret: &'a str,
}

fn unavailable(error: impl std::error::Error + 'static) -> anyhow::Error {
    refusal!(
        Unavailable,
        "sign-in-unavailable",
        cause = clip::line(&channels::root_cause(&error), 300)
    )
}

impl<'a> Flow<'a> {
    /// The provider's keys are read each time, so that their rotation needs no care.
    pub async fn new(all: &'a super::Settings, callback: String, secret: &'a str) -> Result<Self> {
        let settings = all.oidc.as_ref().ok_or_else(|| refusal!(NotFound, "sign-in-stale"))?;
        let http = http::client_for(settings.issuer.url()).timeout(PATIENCE).build()?;
        let provider = CoreProviderMetadata::discover_async(settings.issuer.clone(), &http)
            .await
            .map_err(unavailable)?;
        let own_secret = settings.client_secret.as_ref().map(SecretRef::read).transpose()?;
        let own_secret =
            own_secret.map(|secret| ClientSecret::new(secret.expose_secret().to_owned()));
        let client = CoreClient::from_provider_metadata(
            provider,
            ClientId::new(settings.client_id.clone()),
            own_secret,
        );
        Ok(Self {
            all,
            settings,
            http,
            client: client.set_redirect_uri(RedirectUrl::new(callback)?),
            secret,
        })
    }

    fn derived(&self, purpose: &str) -> String {
        secrets::digest(&format!("{purpose}:{}", self.secret))
    }

    fn verifier(&self) -> PkceCodeVerifier {
        PkceCodeVerifier::new(self.derived("verifier"))
    }

    pub fn begin(&self) -> Url {
        let (state, nonce) =
            (CsrfToken::new(self.derived("state")), Nonce::new(self.derived("nonce")));
        let scopes = ["email", "profile"]
            .map(String::from)
            .into_iter()
            .chain(self.settings.scopes.clone())
            .map(Scope::new);
        let request = self.client.authorize_url(
            CoreAuthenticationFlow::AuthorizationCode,
            || state,
            || nonce,
        );
        request
            .add_scopes(scopes)
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&self.verifier()))
            .url()
            .0
    }

    pub async fn finish(&self, code: String, state: &str) -> Result<Identity> {
        if self.secret.is_empty() || state != self.derived("state") {
            refuse!(Unauthenticated, "sign-in-stale");
        }
        let exchange =
            self.client.exchange_code(AuthorizationCode::new(code)).map_err(unavailable)?;
        let tokens = exchange
            .set_pkce_verifier(self.verifier())
            .request_async(&self.http)
            .await
            .map_err(unavailable)?;
        let token = tokens
            .id_token()
            .ok_or_else(|| refusal!(Unavailable, "sign-in-unavailable", cause = "no ID token"))?;
        // Read again, since the standard claims have no groups.
        let token: IdToken<
            Others,
            CoreGenderClaim,
            CoreJweContentEncryptionAlgorithm,
            CoreJwsSigningAlgorithm,
        > = token.to_string().parse()?;
        let claims = token
            .claims(&self.client.id_token_verifier(), &Nonce::new(self.derived("nonce")))
            .map_err(unavailable)?;
        let (subject, mut claims) = (claims.subject().clone(), serde_json::to_value(claims)?);

        // Some providers keep all but the subject out of the token.
        let groups_claim = self.settings.groups_claim.as_deref().unwrap_or("groups");
        if claims.get(groups_claim).and(claims.get("email")).is_none()
            && let Ok(request) =
                self.client.user_info(tokens.access_token().clone(), Some(subject.clone()))
        {
            let more: UserInfoClaims<Others, CoreGenderClaim> =
                request.request_async(&self.http).await.map_err(unavailable)?;
            for (name, value) in serde_json::from_value::<Others>(serde_json::to_value(more)?)?.0 {
                claims[name] = value;
            }
        }
        let text = |name: &str| claims[name].as_str().map(String::from);
        let groups = serde_json::from_value(claims[groups_claim].clone())
            .unwrap_or_else(|_| Vec::from_iter(text(groups_claim)));
        Ok(Identity {
            provider: "oidc",
            subject: format!("{} {}", self.settings.issuer.as_str(), subject.as_str()),
            name: text("preferred_username").or(text("email")).unwrap_or_default(),
            // Anyone can claim any other name or address.
            address: text("email")
                .filter(|_| claims["email_verified"] == true)
                .or(Some(subject.to_string())),
            role: self.all.role_of(&groups),
        })
    }
}
