//! The two adapters, which must behave alike in all that both can do.

use std::sync::LazyLock;

use crate::{root, run};

/// The one in `MATCHLINE_TEST_PYTHON`, or else the program behind `python3`, since a version
/// manager's wrapper takes long to start.
static PYTHON: LazyLock<String> = LazyLock::new(|| {
    std::env::var("MATCHLINE_TEST_PYTHON")
        .unwrap_or_else(|_| run("python3 -c 'import sys; print(sys.executable)'").success())
});

#[derive(Clone, Copy, PartialEq)]
pub enum AdapterKind {
    Full,
    Python,
}

impl AdapterKind {
    /// The start of its command line. Python's `-S` keeps all but the standard library away.
    pub fn program(self) -> String {
        let script = root().join("python-adapter/matchline-adapter.py");
        match self {
            Self::Full => "matchline-adapter".into(),
            Self::Python => shell_words::join([PYTHON.trim(), "-S", &script.to_string_lossy()]),
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Full => Self::Python,
            Self::Python => Self::Full,
        }
    }
}

/// Makes two tests of each function, which takes an [`AdapterKind`].
#[macro_export]
macro_rules! test_both_adapters {
    ($($(#[$attribute:meta])* $test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            $(#[$attribute])*
            fn full_adapter() {
                super::$test($crate::AdapterKind::Full);
            }

            #[test]
            $(#[$attribute])*
            fn python_adapter() {
                super::$test($crate::AdapterKind::Python);
            }
        }
    )*};
}
