//! The accounts' quota readings, as the views are given them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use vord::clock::Moment;
use vord::quota::{Quota, Usage};
use vord::store::{Quotas, Session, Store};
use vord::summary::Summary;

/// The accounts' readings, and whose they are.
#[derive(Clone, Default)]
pub struct Readings {
    pub quotas: Quotas,
    /// The account directory of each wrapped session, by its id.
    account_of: HashMap<String, PathBuf>,
}

impl Readings {
    pub fn read(store: &Store, sessions: &[Session], now: Moment) -> Self {
        let quotas = store.quotas(now);
        let mut account_of = HashMap::new();
        if !quotas.accounts.is_empty() {
            for Session { record, .. } in sessions {
                if let Some(account) = &record.launch.account {
                    account_of.insert(record.id.clone(), PathBuf::from(&account.directory));
                }
            }
        }
        Self { quotas, account_of }
    }

    /// The fullest window of the accounts that these sessions use.
    pub fn fullest(&self, sessions: &[Summary]) -> Option<&Usage> {
        let accounts = self.quotas.accounts.iter();
        let used = accounts.filter(|quota| sessions.iter().any(|it| self.is_of(quota, it)));
        let usages = used.flat_map(|quota| &quota.windows).map(|it| &it.usage);
        usages.max_by(|a, b| a.used_percent.total_cmp(&b.used_percent))
    }

    /// Whether the session uses this quota's account.
    pub fn is_of(&self, quota: &Quota, session: &Summary) -> bool {
        let account = self.account_of.get(&session.id);
        session.host.is_none()
            && session.agent == quota.agent
            && account.is_some_and(|account| account == Path::new(&quota.account))
    }
}
