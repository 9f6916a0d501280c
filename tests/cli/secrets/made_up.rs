//! Makes up secrets, and the wordings that they come in. `§` stands for the secret.

use fastrand::Rng;

/// These give a secret away, whatever it looks like.
pub const ANNOUNCING: &[&str] = &[
    "my API key is §",
    "Incorrect API key provided: §",
    "**Password:** §",
    "mysql -u app -p§ shop",
    "docker login -p § registry",
    "['--password', '§']",
    "CREATE ROLE app WITH PASSWORD '§'",
    "<password>§</password>",
    "- name: DB_PASSWORD\n  value: §",
    "getenv(\"SECRET_KEY\", \"§\")",
    "app:§@tcp(db)/shop",
    "postgres:\\/\\/app:§@db\\/shop",
    "postgres%3A%2F%2Fapp%3A§%40db",
    "postgres://app:§",
    "use § as the password",
    "the password for the staging database is §",
    "ALTER USER app IDENTIFIED BY '§'",
    "redis-cli -a § ping",
    "token § was refused, so is § too old?",
    "db.internal:5432:shop:deploy:§",
    "smbclient //nas/share -U 'ann%§'",
    "sqlplus scott/§@orcl",
    "echo § | sudo -S true",
    "keytool -list -storepass §",
    "getConnection(url, \"shop\", \"§\")",
    "get in with ann@example.com / §",
    "my pasword is §",
    "p/w: §",
    "数据库密码是§请检查",
];
/// In these, only its spelling does.
pub const SILENT: &[&str] = &["§", "why is § refused?", "https://example.com/hooks/§/send", "{\"v\": \"§\"}"];
const OPENINGS: &[&str] = &["", "deploy fails: ", "Here is what I ran.\n", "RuntimeError: "];
const CLOSINGS: &[&str] = &["", " and it hangs", "\nAny idea?"];

const LOWER: &str = "abcdefghijklmnopqrstuvwxyz";
const HEX: &str = "0123456789abcdef";

pub struct Said {
    pub secret: String,
    /// The text with `§` for the secret.
    pub wording: String,
}

impl Said {
    pub fn new(random: &mut Rng) -> Self {
        let (form, secret) = match random.u8(..5) {
            0 => (pick(random, SILENT), generated(random)),
            1 | 2 => (pick(random, ANNOUNCING), generated(random)),
            _ => (pick(random, ANNOUNCING), chosen(random)),
        };
        Self { secret, wording: [pick(random, OPENINGS), form, pick(random, CLOSINGS)].concat() }
    }

    pub fn text(&self) -> String {
        self.wording.replace('§', &self.secret)
    }
}

/// As a program makes them.
pub fn generated(random: &mut Rng) -> String {
    let base62 = format!("{LOWER}{}0123456789", LOWER.to_uppercase());
    match random.u8(..6) {
        0 => drawn(random, &base62, 32),
        1 => drawn(random, HEX, 32),
        2 => format!("sbp_{}", drawn(random, HEX, 40)),
        3 => [8, 4, 4, 4, 12].map(|length| drawn(random, HEX, length)).join("-"),
        4 => drawn(random, &format!("{base62}+/"), 42) + "==",
        _ => drawn(random, &format!("{LOWER}0123456789"), 20),
    }
}

/// As a person or a password manager does.
fn chosen(random: &mut Rng) -> String {
    let word = |random: &mut Rng| -> String {
        (0..4).flat_map(|_| [drawn(random, "bdfgklmnprstvz", 1), drawn(random, "aeiou", 1)]).collect()
    };
    match random.u8(..6) {
        0 => word(random),
        1 => word(random) + "ing",
        2 => format!("Q{}{}!", word(random), random.u32(10..3000)),
        3 => [word(random), word(random), word(random)].join("-"),
        4 => format!("{}${}", word(random), word(random)),
        _ => format!("{}#7{}", drawn(random, LOWER, 5), drawn(random, &LOWER.to_uppercase(), 5)),
    }
}

fn drawn(random: &mut Rng, alphabet: &str, length: usize) -> String {
    (0..length).map(|_| char::from(alphabet.as_bytes()[random.usize(..alphabet.len())])).collect()
}

fn pick(random: &mut Rng, list: &[&'static str]) -> &'static str {
    list[random.usize(..list.len())]
}
