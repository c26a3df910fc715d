//! Single sign-on: whom an identity provider's word admits, and as what.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use crate::users::{Role, check_email, normalise_email};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct SsoSettings {
    /// Exactly as the provider names itself.
    pub issuer: String,
    pub client_id: String,
    /// For the button, as in "Sign in with …".
    pub label: String,
    /// People with a verified address at one of these are admitted.
    #[serde(default)]
    pub allowed_domains: Vec<String>,
    /// And so are those in one of these, or of `admin_groups`.
    #[serde(default)]
    pub allowed_groups: Vec<String>,
    /// If there are any, each sign-in sets the person's role by them.
    #[serde(default)]
    pub admin_groups: Vec<String>,
    /// `groups` unless given. Dots lead into objects, as in `realm_access.roles`.
    pub groups_claim: Option<String>,
    /// Beside `openid email profile`.
    #[serde(default)]
    pub scopes: Vec<String>,
    /// Nobody can then sign in with a password.
    #[serde(default)]
    pub passwords_off: bool,
}

/// Someone that the provider vouches for, and the settings admit.
#[derive(Debug, PartialEq)]
pub struct Identity {
    pub issuer: String,
    pub subject: String,
    pub email: String,
    pub is_verified: bool,
    pub name: String,
    /// `None` leaves it to Stoa's admins.
    pub role: Option<Role>,
}

/// Its name is the `sso_error` that the sign-in page is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SsoRefusal {
    Expired,
    ProviderFailed,
    NoEmail,
    Unverified,
    NotAdmitted,
    OtherIdentity,
    Disabled,
}

impl SsoRefusal {
    pub fn name(self) -> &'static str {
        match self {
            Self::Expired => "expired",
            Self::ProviderFailed => "provider_failed",
            Self::NoEmail => "no_email",
            Self::Unverified => "unverified",
            Self::NotAdmitted => "not_admitted",
            Self::OtherIdentity => "other_identity",
            Self::Disabled => "disabled",
        }
    }
}

impl std::fmt::Display for SsoRefusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Expired => "the attempt had expired",
            Self::ProviderFailed => "the provider failed",
            Self::NoEmail => "the provider gave no address",
            Self::Unverified => "the address is not verified",
            Self::NotAdmitted => "not of an allowed domain or group",
            Self::OtherIdentity => "the address belongs to another identity",
            Self::Disabled => "the account is disabled",
        })
    }
}

impl SsoSettings {
    pub fn admit(&self, claims: &Value) -> Result<Identity, SsoRefusal> {
        let email = normalise_email(claims["email"].as_str().unwrap_or_default());
        check_email(&email).map_err(|_| SsoRefusal::NoEmail)?;
        // The second is Entra's.
        let is_verified =
            ["email_verified", "xms_edov"].iter().any(|name| claims[name] == true || claims[name] == "true");
        let (groups, (local, domain)) = (self.groups_in(claims), email.rsplit_once('@').unwrap_or_default());
        let is_in = |wanted: &[String]| wanted.iter().any(|group| groups.contains(&group.as_str()));
        if !is_in(&self.allowed_groups) && !is_in(&self.admin_groups) {
            match self.allowed_domains.iter().any(|allowed| allowed == domain) {
                true if is_verified => {}
                true => return Err(SsoRefusal::Unverified),
                false => return Err(SsoRefusal::NotAdmitted),
            }
        }
        let role = if is_in(&self.admin_groups) { Role::Admin } else { Role::Member };
        Ok(Identity {
            issuer: self.issuer.clone(),
            subject: claims["sub"].as_str().ok_or(SsoRefusal::ProviderFailed)?.to_owned(),
            name: claims["name"].as_str().filter(|name| !name.trim().is_empty()).unwrap_or(local).to_owned(),
            role: (!self.admin_groups.is_empty()).then_some(role),
            is_verified,
            email,
        })
    }

    fn groups_in<'a>(&self, claims: &'a Value) -> Vec<&'a str> {
        let name = self.groups_claim.as_deref().unwrap_or("groups");
        // Some providers name a claim by an address, dots and all.
        match claims.get(name).unwrap_or_else(|| name.split('.').fold(claims, |inner, part| &inner[part])) {
            Value::Array(groups) => groups.iter().filter_map(Value::as_str).collect(),
            other => other.as_str().into_iter().collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_verified_domain_or_a_group_admits() {
        let settings: SsoSettings = serde_json::from_value(json!({
            "issuer": "", "client_id": "", "label": "", "groups_claim": "realm.roles",
            "allowed_domains": ["x.org"], "allowed_groups": ["staff"], "admin_groups": ["ops"],
        }))
        .unwrap();
        let role = |email: &str, verified: Value, roles: Value| {
            let claims =
                json!({"sub": "1", "email": email, "email_verified": verified, "realm": {"roles": roles}});
            settings.admit(&claims).map(|identity| identity.role.unwrap())
        };

        assert_eq!(role("Ann@X.org", json!("true"), json!(null)), Ok(Role::Member));
        assert_eq!(role("ann@y.org", json!(null), json!(["a", "staff"])), Ok(Role::Member));
        assert_eq!(role("ann@y.org", json!(false), json!("ops")), Ok(Role::Admin));
        assert_eq!(role("ann@x.org", json!("false"), json!([])), Err(SsoRefusal::Unverified));
        for email in ["ann@notx.org", "ann@x.org.y.org", "ann@x.org@y.org", "ann@sub.x.org"] {
            assert_eq!(role(email, json!(true), json!(["staffers"])), Err(SsoRefusal::NotAdmitted));
        }
        assert_eq!(role("", json!(true), json!(["ops"])), Err(SsoRefusal::NoEmail));
    }
}
