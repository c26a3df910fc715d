//! Speaking OpenID Connect. This is the only module that knows the library.
//!
//! The provider's metadata and keys are fetched for each sign-in, so every replica sees a new key at once.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use openidconnect::core::{CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreProviderMetadata};
use openidconnect::{
    AuthType, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet,
    EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge,
    PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
};
use secrecy::ExposeSecret;
use serde_json::Value;
use stoa_store::keys::Keys;
use stoa_store::users::sso::Sso;
use url::Url;

const TIMEOUT: Duration = Duration::from_secs(10);

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;

pub struct Provider {
    client: Client,
    http: Http,
    scopes: Vec<String>,
    user_info: Option<Url>,
}

/// The secrets of one attempt. All follow from a seed that only its browser has, so no replica keeps any.
pub struct Attempt {
    pub state: String,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
}

impl Attempt {
    pub fn of(keys: &Keys, seed: &str) -> Self {
        Self {
            state: keys.derive("sign-on state", seed),
            nonce: Nonce::new(keys.derive("sign-on nonce", seed)),
            verifier: PkceCodeVerifier::new(keys.derive("sign-on verifier", seed)),
        }
    }
}

struct Http(reqwest::Client);

impl<'c> openidconnect::AsyncHttpClient<'c> for Http {
    type Error = reqwest::Error;
    type Future = futures::future::BoxFuture<'c, reqwest::Result<HttpResponse>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        Box::pin(async move {
            let response = self.0.execute(request.try_into()?).await?;
            let mut answer = HttpResponse::default();
            (*answer.status_mut(), *answer.headers_mut()) = (response.status(), response.headers().clone());
            *answer.body_mut() = response.bytes().await?.into();
            Ok(answer)
        })
    }
}

impl Provider {
    pub async fn discover(sso: &Sso, callback: String) -> Result<Self> {
        let http = Http(
            reqwest::Client::builder()
                .no_proxy()
                .redirect(reqwest::redirect::Policy::none())
                .timeout(TIMEOUT)
                .build()?,
        );
        let metadata =
            CoreProviderMetadata::discover_async(IssuerUrl::new(sso.settings.issuer.clone())?, &http).await?;
        let methods = metadata.token_endpoint_auth_methods_supported();
        let takes_basic =
            methods.is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
        let user_info = metadata.userinfo_endpoint().map(|endpoint| endpoint.url().clone());
        let secret =
            sso.client_secret.as_ref().map(|secret| ClientSecret::new(secret.expose_secret().to_owned()));
        let client = CoreClient::from_provider_metadata(
            metadata,
            ClientId::new(sso.settings.client_id.clone()),
            secret,
        )
        .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody })
        .set_redirect_uri(RedirectUrl::new(callback)?);
        Ok(Self { client, http, scopes: sso.settings.scopes.clone(), user_info })
    }

    pub fn sign_in_url(&self, Attempt { state, nonce, verifier }: Attempt) -> Url {
        let scopes = ["email".to_owned(), "profile".to_owned()].into_iter().chain(self.scopes.clone());
        let request = self.client.authorize_url(
            CoreAuthenticationFlow::AuthorizationCode,
            || CsrfToken::new(state),
            || nonce,
        );
        request
            .add_scopes(scopes.map(Scope::new))
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&verifier))
            .url()
            .0
    }

    /// Those of the verified ID token, and of the user info where many providers keep the rest.
    pub async fn claims(&self, attempt: Attempt, code: String) -> Result<Value> {
        let exchange =
            self.client.exchange_code(AuthorizationCode::new(code))?.set_pkce_verifier(attempt.verifier);
        let tokens = exchange.request_async(&self.http).await?;
        let id_token = tokens.id_token().context("the provider gave no ID token")?;
        id_token.claims(&self.client.id_token_verifier(), &attempt.nonce)?;
        let signed = id_token.to_string();
        let mut claims: serde_json::Map<_, _> =
            serde_json::from_slice(&URL_SAFE_NO_PAD.decode(signed.split('.').nth(1).unwrap_or_default())?)?;
        if let Some(url) = self.user_info.clone() {
            let response = self.http.0.get(url).bearer_auth(tokens.access_token().secret()).send().await?;
            let mut more: serde_json::Map<_, _> = response.error_for_status()?.json().await?;
            if more.get("sub") != claims.get("sub") {
                return Err(anyhow!("the user info is someone else's"));
            }
            // That one address is verified says nothing of another.
            if claims.get("email").is_some_and(|email| Some(email) != more.get("email")) {
                more.retain(|name, _| name != "email_verified" && name != "xms_edov");
            } else if !claims.contains_key("email") {
                claims.retain(|name, _| name != "email_verified" && name != "xms_edov");
            }
            more.extend(claims);
            claims = more;
        }
        Ok(claims.into())
    }
}
