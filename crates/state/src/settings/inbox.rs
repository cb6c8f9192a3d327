//! The settings of the git inbox, and its language.

use super::Settings;
use super::spec::{Shape, Spec};

const PLACE: Shape = Shape::InFileOnly(&Shape::Text);

pub const SPECS: &[Spec] = &[
    Spec { key: "github.api_url", shape: Shape::Url, default: || "https://api.github.com".into() },
    Spec { key: "inbox.expire_days", shape: Shape::Count { most: 36_500 }, default: || 365.into() },
    Spec { key: "inbox.personal", shape: PLACE, default: || "".into() },
    Spec { key: "inbox.share_origin", shape: Shape::InFileOnly(&Shape::Url), default: || "".into() },
    Spec { key: "inbox.shared", shape: PLACE, default: || "".into() },
    Spec {
        key: "ui.language",
        shape: Shape::OneOf(&["auto", "en", "zh", "zh-CN"]),
        default: || "auto".into(),
    },
];

impl Settings {
    pub fn github_api_url(&self) -> &str {
        self.text("github.api_url")
    }

    /// A message that is older when it arrives is rejected.
    pub fn inbox_expire_days(&self) -> usize {
        self.count("inbox.expire_days")
    }

    /// The name of each person's repository on GitHub, or a git URL with `{user}` in it.
    pub fn personal_inbox(&self) -> Option<&str> {
        self.given("inbox.personal")
    }

    /// The team's repository: `OWNER/REPO` on GitHub, or a git URL.
    pub fn shared_inbox(&self) -> Option<&str> {
        self.given("inbox.shared")
    }

    /// A share server of the team's own.
    pub fn share_origin(&self) -> Option<&str> {
        self.given("inbox.share_origin")
    }

    /// `None` if the locale decides.
    pub fn language(&self) -> Option<&str> {
        self.given("ui.language").filter(|language| *language != "auto")
    }
}
