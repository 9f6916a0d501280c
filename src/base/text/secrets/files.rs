//! Files that are known by their name to hold secrets.

const NAMES: &[&str] = &[
    ".envrc",
    ".netrc",
    "_netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".htpasswd",
    ".git-credentials",
    ".dockercfg",
    ".s3cfg",
    ".vault-token",
    ".dev.vars",
    "kubeconfig",
    "auth.json",
];
const PATHS: &[&str] = &[".docker/config.json", ".kube/config"];
const KEY_EXTENSIONS: &[&str] = &["pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "kdbx", "keytab"];
const SSH_KEYS: &[&str] = &["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
/// These name a secret file only in one of `DATA_EXTENSIONS`: `credentials.py` is ordinary source.
const STEMS: &[&str] = &["credentials", "secret", "secrets", "service-account", "service_account", "serviceaccountkey"];
const DATA_EXTENSIONS: &[&str] = &["", "json", "yaml", "yml", "toml", "ini", "cfg", "conf", "properties", "csv", "txt"];
/// A part of a name that marks a template, or code and prose about such files.
const HARMLESS_PARTS: &[&str] =
    &["example", "sample", "template", "dist", "defaults", "schema", "pub", "md", "js", "mjs", "ts", "py"];

/// Whether the contents of the file at this path, with `/` between its parts, must never be indexed or shown.
pub fn is_secret_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    let is_harmless = name.split(['.', '-', '_']).skip(1).any(|part| HARMLESS_PARTS.contains(&part));
    let name = name.trim_end_matches('~').trim_end_matches(".bak").trim_end_matches(".backup");
    let bare = name.trim_start_matches('.');
    let stem = bare.split('.').next().unwrap_or(bare);
    let extension = bare.rsplit_once('.').map_or("", |(_, extension)| extension);
    if KEY_EXTENSIONS.contains(&extension) {
        return true;
    } else if is_harmless {
        return false;
    }
    let is_data = DATA_EXTENSIONS.contains(&extension);
    name.strip_prefix(".env").is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '-', '_']))
        || NAMES.contains(&name)
        || matches!(extension, "env" | "tfvars" | "tfstate")
        || PATHS.iter().any(|known| path.ends_with(known))
        || is_data && (STEMS.contains(&stem) || stem.starts_with("client_secret") || stem.ends_with("_credentials"))
        || is_data && SSH_KEYS.iter().any(|key| stem.starts_with(key))
}
