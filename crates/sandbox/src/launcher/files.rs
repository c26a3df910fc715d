//! What a command may read, write and connect to, as a Landlock ruleset.

use std::path::PathBuf;
use std::sync::LazyLock;

use landlock::{
    ABI, Access, AccessFs, AccessNet, NetPort, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};

/// Older kernels enforce the part of this that they know, and seccomp covers what they do not.
const WANTED: ABI = ABI::V10;

const PROGRAMS: &[&str] = &["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];

/// Beginnings of the names in `/etc` that programs need. The rest is where machines keep their secrets.
const SETTINGS: &[&str] = &[
    "alternatives", "ca-certificates", "crypto-policies", "debian_version", "fonts", "gitconfig",
    "gitattributes", "ImageMagick", "inputrc", "java", "ld.so.", "locale.", "localtime", "lsb-release",
    "magic", "manpath.config", "groff", "mime.types", "matplotlibrc", "nsswitch.conf", "os-release",
    "papersize", "perl", "protocols", "python", "services", "terminfo", "texmf", "timezone",
];

const FACTS: &[&str] = &[
    "/etc/passwd", "/etc/group", "/etc/hosts", "/etc/ssl/certs", "/etc/ssl/openssl.cnf", "/etc/pki/ca-trust",
    "/etc/pki/tls/certs", "/proc/cpuinfo", "/proc/loadavg", "/proc/meminfo", "/proc/stat", "/proc/uptime",
    "/proc/version", "/sys/devices/system/cpu", "/var/cache/fontconfig", "/dev/random", "/dev/urandom",
];

const SINKS: &[&str] = &["/dev/null", "/dev/zero", "/dev/full"];

/// Paths that do not exist are passed over.
pub fn ruleset(
    writable: &[PathBuf],
    readable: &[PathBuf],
    proxy_port: Option<u16>,
) -> Result<RulesetCreated, RulesetError> {
    let read = AccessFs::from_read(WANTED);
    let everything_but_devices = AccessFs::from_all(WANTED) & !(AccessFs::MakeBlock | AccessFs::MakeChar);
    Ruleset::default()
        .handle_access(AccessFs::from_all(WANTED))?
        .handle_access(AccessNet::from_all(WANTED))?
        .scope(Scope::from_all(WANTED))?
        .create()?
        .add_rules(path_beneath_rules(PROGRAMS.iter().chain(FACTS), read))?
        .add_rules(proxy_port.map(|port| Ok::<_, RulesetError>(NetPort::new(port, AccessNet::ConnectTcp))))?
        .add_rules(path_beneath_rules(&*SETTINGS_HERE, read))?
        .add_rules(path_beneath_rules(readable, read))?
        .add_rules(path_beneath_rules(SINKS, AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate))?
        .add_rules(path_beneath_rules(writable, everything_but_devices))
}

static SETTINGS_HERE: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let entries = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let is_needed = |name: &str| SETTINGS.iter().any(|prefix| name.starts_with(prefix));
    entries
        .filter(move |entry| entry.file_name().to_str().is_some_and(is_needed))
        .map(|entry| entry.path())
        .collect()
});
