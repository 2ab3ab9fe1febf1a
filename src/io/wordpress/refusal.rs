//! Why a site does not accept credentials.
//!
//! Stock WordPress treats a wrong password just as it does a header that never arrived, and Site Health's
//! test of that header is for administrators who are logged in already. But XML-RPC takes the same
//! password in its body, so trying it there tells the two apart.

use super::account::ME;
use super::client::Client;
use super::discovery::Api;

const APPLICATION_PASSWORD_CHARS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    UnknownLogin,
    WrongPassword,
    WrongLoginOrPassword,
    /// It lacks the form of one, so it is probably the password for logging in.
    NoApplicationPassword,
    /// For the site, or for this user.
    ApplicationPasswordsOff,
    HeaderLost,
    WrongOrLost,
    Token,
}

impl Client {
    /// `None` if WordPress is not what turns the request down.
    pub async fn why_refused(&self, api: &Api) -> Option<Refusal> {
        let reply = self.ask(ME, &[]).await.ok()?;
        let code = reply.error_code().filter(|_| matches!(reply.status, 401 | 403))?;
        let Some([user, password]) = &self.credentials.login else { return Some(Refusal::Token) };
        // WordPress ignores every other character.
        let password: String = password.chars().filter(char::is_ascii_alphanumeric).collect();
        Some(match (code, api) {
            ("invalid_username" | "invalid_email", _) => Refusal::UnknownLogin,
            ("application_passwords_disabled" | "application_passwords_disabled_for_user", _)
            | (_, Api::Open { has_application_passwords: false, .. }) => Refusal::ApplicationPasswordsOff,
            _ if reply.status == 403 => return None,
            _ if password.len() != APPLICATION_PASSWORD_CHARS => Refusal::NoApplicationPassword,
            ("incorrect_password", _) => Refusal::WrongPassword,
            _ => self.try_without_header(user, &password).await.unwrap_or(Refusal::WrongOrLost),
        })
    }

    /// One read-only call. `None` if XML-RPC is off or blocked, as it often is.
    async fn try_without_header(&self, user: &str, password: &str) -> Option<Refusal> {
        match self.call_xmlrpc("wp.getUsersBlogs", &[user, password]).await? {
            fault if fault.contains("<fault>") => {
                fault.contains("<int>403</int>").then_some(Refusal::WrongLoginOrPassword)
            }
            _ => Some(Refusal::HeaderLost),
        }
    }
}
