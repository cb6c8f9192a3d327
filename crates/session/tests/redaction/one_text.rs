//! Secrets that a text gives away by itself.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use baton_session::Redactor;
use baton_session::text::printable;

use crate::{random, redacted};

fn encoded_pem(label: &str) -> String {
    STANDARD.encode(format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", random(64)))
}

#[test]
fn provider_keys_go_wherever_they_stand() {
    let keys = [
        (format!("sk-ant-api03-{}", random(90)), "anthropic-key"),
        (format!("sk-proj-{}_{}", random(30), random(60)), "api-key"),
        (format!("sk-{}", random(48)), "api-key"),
        (format!("AKIA{}", random(16).to_uppercase()), "aws-key"),
        (format!("AIza{}", random(35)), "google-key"),
        (format!("ghp_{}", random(36)), "github-token"),
        (format!("github_pat_{}_{}", random(22), random(59)), "github-token"),
        (format!("glpat-{}", random(20)), "gitlab-token"),
        (format!("xoxb-1234567890-{}", random(24)), "slack-token"),
        (format!("sk_live_{}", random(24)), "stripe-key"),
        (format!("npm_{}", random(36)), "registry-token"),
        (format!("hf_{}", random(34)), "api-key"),
        (format!("eyJ{}.eyJ{}.{}", random(20), random(40), random(43)), "jwt"),
    ];
    for (key, kind) in keys {
        for (before, after) in [
            ("", ""),
            ("use ", " now"),
            ("密钥是", "。"),
            ("\"a\\n", "\\n\""),
            ("\x1b[32m", "\x1b[0m"),
            ("X_TOKEN=", "\n"),
        ] {
            assert_eq!(
                redacted(&format!("{before}{key}{after}")),
                format!("{before}[REDACTED:{kind}]{after}")
            );
        }
    }
}

#[test]
fn private_keys_go_whole_numbered_escaped_or_cut() {
    let (begin, end) =
        (["-----BEGIN RSA", "PRIVATE KEY-----"].join(" "), ["-----END RSA", "PRIVATE KEY-----"].join(" "));
    let line = random(64);
    for key in [
        format!("{begin}\n{line}\n{line}\nAb==\n{end}"),
        format!("{begin}\n     2→{line}\n     3→{end}"),
        format!("{begin}\\n{line}\\n{end}"),
        format!("{begin}\nProc-Type: 4,ENCRYPTED\n\n{line}\n{line}"),
        format!("{line}\n{line}\nAb==\n{end}"),
    ] {
        assert_eq!(
            redacted(&format!("$ cat id\n{key}\n$ ls")),
            "$ cat id\n[REDACTED:private-key]\n$ ls",
            "{key}"
        );
    }
}

#[test]
fn secrets_known_by_their_position_go() {
    let token = random(28);
    for (template, secret) in [
        ("postgres://app:{}@db:5432/shop", "hunter2"),
        ("redis://:{}@cache", "p@ss-w0rd"),
        ("https://{}@example.com/a.git", &token),
        ("curl -H 'Authorization: Bearer {}' https://example.com", &token),
        ("{\"Authorization\": \"Basic {}\"}", "dXNlcjpwYXNzd29yZA=="),
        ("x-api-key: {}\n", &token),
        ("the secret key={}\n", &token),
        ("Unseal Key 1={}\n", &token),
        ("Cookie: {}", &format!("session={token}; theme=dark")),
        ("curl -s -u admin:{} localhost", "letmein"),
        ("export DB_PASSWORD={}\n", "swordfish"),
        ("PGPASSWORD={} psql", "tr0ub4dor&3"),
        ("AWS_SECRET_ACCESS_KEY={}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYzQ8Lm2Xv9Tb"),
        ("aws_secret_access_key = {}\n", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYzQ8Lm2Xv9Tb"),
        ("SESSION_TOKEN={}\n", &random(900)),
        ("API_TOKEN={}", "3f2a9c1e-5b7d-4e44-8a00-91bb3f2ac1a0"),
        ("password = \"{}\"", "correct horse battery staple"),
        ("const apiKey: string = '{}';", &token),
        ("{\\\"client_secret\\\":\\\"{}\\\"}", &token),
        ("db:\n  password: {}\n", "swordfish"),
        ("Temporary password: {}\n", "Hq4-Zt9-Mw2x"),
        ("Temporary password: {} (expires in a day)", "kT9x-Pq2m-Zr7w-Lb4n"),
        ("Generated password: {}\n", "xukqe3-Bormiv-tazwyc"),
        ("Generated password: {}\n", "marble-walrus-orchard-tundra"),
        ("Admin password: {}\n", "Cq9_Ut4_Tw7x"),
        ("Your password is {} for now", "Dq8-Vt5-Sw6x"),
        ("Your password is {}.", "Dq8-Vt5-Sw6x"),
        ("The password is {} for now", "Autumn-Walrus-77"),
        ("**Password:** {}\n", "Dq8-Vt5-Sw6x"),
        ("user,password\nalice,{}\n", "Dq8-Vt5-Sw6x"),
        ("New API token: {}\n", "Dq8-Vt5-Sw6x"),
        ("echo {} | tool --with-token", &token),
        ("Server=db;Password={};Database=shop", "S3cr3t!"),
        ("https://example.com/cb?access_token={}&state=1", &token),
        ("deploy --password {} --verbose", "hunter22"),
        ("mysql -u root -p{} shop", "hunter22"),
        ("//registry.example.com/:_authToken={}", &token),
        ("DB_PASSWORD_PROD={}", "swordfish"),
        ("API_KEY_PROD={}", &token),
        ("GITHUB_TOKEN_2={}", &token),
        ("API_KEY_ACME_EU={}", &token),
        ("dbPasswordProd: '{}'", "swordfish"),
        ("password2={}", "hunter22"),
        ("auth_mode: password={}", "hunter22"),
        ("- name: DB_PASSWORD\n  value: {}\n", "swordfish"),
        ("  7→- name: DB_PASSWORD\n  8→  value: \"{}\"\n", "swordfish"),
        ("{\"name\":\"DB_PASSWORD\",\"value\":\"{}\"}", "swordfish"),
        ("<add key=\"ApiKey\" value=\"{}\"/>", &token),
        ("define('DB_PASSWORD','{}');", "swordfish"),
        ("define( 'DB_PASSWORD', '{}' );", "swordfish"),
        ("os.getenv(\"DB_PASSWORD\",\"{}\")", "swordfish"),
        ("process.env.DB_PASSWORD || '{}'", "swordfish"),
        ("<password>{}</password>", "swordfish"),
        ("<db:password type=\"plain\"><![CDATA[{}]]></db:password>", "swordfish"),
        ("db:\n  password: |\n    {}\n  host: db", "swordfish"),
        ("- token: >-\n    {}\n  host: db", &format!("{token}\n    {token}")),
        ("  1\tpassword: |\n  2\t  {}\n  3\thost: db", "swordfish"),
        ("**Password:** `{}`", "swordfish"),
        ("- **Staging API key**: {}", &token),
        ("password: \"{}\"", "correct horse battery staple"),
        ("password: \"{}\"", "Correct horse Zq7Lm2Xv9"),
        ("PASSWORD={}", "ab(swordfish)!"),
        ("PASSWORD={}\n", "ab[cd"),
        ("password: {}\n", "ab(hunter2)!"),
        ("postgres://u:{}@db", "ab/swordfish"),
        ("postgres://u:{}@db", &format!("12/{token}")),
        ("postgres://app:{}@db.example.com:5432/x", "P@ss/word9"),
        ("mysql://root:{}@db/x", "P@ss/w0rd#7q"),
        ("mysql://root:{}@db/x", "ab/sword@fish"),
        ("git+https://me:{}@example.com/a/b@main", "hunter22"),
        ("https://me:{}@registry/@scope/name", "hunter22"),
        ("postgres://app:{}@db/x?user=me@example.com", "hunter22"),
        ("POSTGRES_PASSWORD: {}", "GreenHeronLake"),
        ("POSTGRES_PASSWORD: {}", "Swordfish"),
        ("{\"password\": \"{}\"}", "GreenHeronLake"),
        ("{\"password\": \"{}\"}", "sword\\u0026fish"),
        ("- name: DB_PASSWORD\n  value: {}", "FmccqqpHnXoA"),
        ("- name: DB_PASSWORD\n  value: \"{}\"", "FmccqqpHnXoA"),
        ("The staging password is {}", "PinkHeronSea"),
        ("DB_PASSWORD={}", "0T1z3h0XX3aI"),
        ("DB_PASSWORD: {}", "YZQXVtHLDTcV3RvA"),
        ("password = \"{}\"", "ejnV2MhyXCWdoCTgcgyG"),
        ("openssl enc -aes-256-cbc -k {} -in a", "swordfish"),
        ("DB_PASSWORD={}", "lvfLSptT9TODOWyH"),
        ("DB_PASSWORD={}", "imjlCatCCznd"),
        ("token: \"{}\"", "kq7-291-zxw"),
        ("\x1b[01;31m\x1b[KDB_PASSWORD\x1b[m\x1b[K={}\n", "swordfish"),
        ("DB_\x1b[31mPASS\x1b[0mWORD=\x1b[1m{}\x1b[0m", "sword\x1b[31mfish"),
        ("key\x1b[1m{}\x1b[0m", &format!("ghp_{token}")),
        ("[\"--password\",\"{}\"]", "swordfish"),
        ("docker login -u me -p {} ghcr.io", "swordfish"),
        ("['docker', 'login', '-p', '{}']", "swordfish"),
        ("sshpass -p '{}' ssh -p 2222 db", "sword fish"),
        ("sshpass -p{} ssh db", "swordfish"),
        ("redis-cli -h cache -a {} ping", "swordfish"),
        ("CREATE USER a IDENTIFIED BY '{}';", "swordfish"),
        ("ALTER ROLE a WITH PASSWORD '{}';", "swordfish"),
        ("create user a with password '{}';", "swordfish"),
        ("client-key-data: {}\n", &encoded_pem("RSA PRIVATE KEY")),
        ("dsn := \"app:{}@tcp(db:3306)/shop\"", "hunter22"),
        ("sqlplus scott/{}@orcl", "hunter22"),
        ("db:5432:shop:app:{}\n", "hunter22"),
        ("machine api.example.com login me password {}\n", "hunter22"),
        ("echo '{}' | docker login -u me --password-stdin", "hunter22"),
        ("sqlcmd -S db -U sa -P {} -Q 'select 1'", "hunter22"),
        ("ldapsearch -D cn=admin -w {} -b dc=shop", "hunter22"),
        ("htpasswd -b .htpasswd me {}", "hunter22"),
        ("htpasswd -nbB me {}", "hunter22"),
        ("ssh-keygen -t ed25519 \\\n  -f deploy \\\n  -N {}", "hunter22"),
        ("openssl pkcs12 -export -passout pass:{} -out a.p12", "hunter22"),
        ("smbclient //nas/share -U me%{}", "hunter22"),
        ("requirepass {}\n", "hunter22"),
        ("ENV DB_PASSWORD {}\n", "hunter22"),
        ("#define WIFI_PSK \"{}\"", "hunter22"),
        ("spring.datasource.password=${DB_PASS:{}}", "hunter22"),
        ("$dbPassword = '{}';", "hunter22"),
        ("config :shop, secret_key_base: \"{}\"", &token),
        ("variable \"db_password\" {\n  default = \"{}\"\n}", "hunter22"),
        ("<key>Password</key>\n<string>{}</string>", "hunter22"),
        ("smtp.login(\"me@example.com\", \"{}\")", &token),
        ("user,password\nme,{}\n", &token),
        ("kind: Secret\nstringData:\n  db: {}\n", &token),
        ("the staging password is {} for now", &token),
        ("数据库密码：{}", &token),
        ("https://a.blob.core.windows.net/c?sv=2024&sig={}&sp=r", &format!("{token}%2B%3D")),
    ] {
        let clean = redacted(&template.replace("{}", secret));
        let (before, after) = template.split_once("{}").unwrap();
        let middle = clean.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)).unwrap_or("");
        assert!(middle.starts_with("[REDACTED:") && middle.ends_with(']'), "{template} gave {clean}");
        assert_eq!(redacted(&clean), clean);

        // What redacting a text would remember, the quick pass over a whole session must remember too.
        let distinctive = template.replace("{}", &token);
        let (mut thorough, mut quick) = (Redactor::default(), Redactor::default());
        thorough.find(&distinctive);
        quick.learn(None, &distinctive);
        assert_eq!(quick.known(), thorough.known(), "{template}");
    }
}

#[test]
fn a_random_password_is_not_taken_for_a_name() {
    let alphabet: Vec<char> = ('a'..='z').chain('A'..='Z').chain('0'..='9').collect();
    let mut state = 1_u64;
    let mut draw = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        alphabet[(state >> 33) as usize % alphabet.len()]
    };
    for template in ["DB_PASSWORD={}", "DB_PASSWORD: {}", "password: {}", "password = \"{}\""] {
        for len in [12, 16, 20].repeat(200) {
            let password: String = (0..len).map(|_| draw()).collect();
            assert_eq!(
                redacted(&template.replace("{}", &password)),
                template.replace("{}", "[REDACTED:secret]")
            );
        }
    }
}

#[test]
fn hashes_ids_code_and_prose_stay() {
    for text in [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "session 3f2a9c1e-5b7d-4e44-8a00-91bb3f2ac1a0",
        "\"integrity\": \"sha512-Zq7Lm2Xv9Tb4Kd8Rw3Hn6Yc5Zq7Lm2Xv9Tb4Kd8Rw3Hn6Yc5==\"",
        "let token = lexer.next_token();",
        "const apiKey = process.env.OPENAI_API_KEY;",
        "API_KEY = os.environ[\"API_KEY\"]",
        "self.password = password",
        "connect(user=user, password=db_password)",
        "fn login(password: &str, secret: Option<String>, token: Token) {",
        "  password: string;\n",
        "password: ${{ secrets.DB_PASSWORD }}",
        "export GITHUB_TOKEN=$(gh auth token)",
        "DB_PASSWORD=$DB_PASSWORD",
        "API_KEY=your_api_key_here",
        "OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
        "headers = {\"Authorization\": f\"Bearer {token}\"}",
        "Authorization: Bearer token",
        "authorization = b64decode(authorization)",
        "if password == confirmation:",
        "max_tokens: 4096, cache_key: \"user-1234-profile\"",
        "\"password\": \"Enter your password\"",
        "The password is wrong, so the token expired.",
        "PWD=/work/kiln",
        "https://example.com:8080/@scope/pkg and git@example.com:a/b.git",
        "task-0123456789abcdefghijklmnop",
        "if pem.starts_with(\"-----BEGIN PRIVATE KEY-----\") {",
        "test auth::token ... ok, 12 passed",
        "PASSWORD_FILE=/run/secrets/db1_2024",
        "TOKEN_URL=https://example.com/oauth2/v2",
        "password_min_length: 1200",
        "API_KEY_NAME=prod2024key7",
        "token_count=12ab34cd",
        "PASSWORD_POLICY=strict",
        "pkg-config --libs libsecret-1 glib-2.0",
        "password: \"at least 8 chars\"",
        "password2 = password1",
        "secret: Uint8Array;",
        "password: Base64String",
        "token=sha256_digest",
        "existingSecret: postgres-credentials",
        "imagePullSecret: regcred",
        "colorToken: \"blue-500\"",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:",
        "{ name: \"DB_PASSWORD\", value: dbPassword }",
        "fields(\"password\", \"email\")",
        "add_argument(\"--password\", \"-p\")",
        "<password>${env.DB_PASSWORD}</password>",
        "password: |\nhost: db",
        "**password**: `string`",
        "password: \"must be 8 characters\"",
        "\"password\": \"Mot de passe\"",
        "PASSWORD=read_password(path)",
        "PASSWORD=os.environ[\"X\"]",
        "http://localhost:3000/users/a@b.com and file://C:/Users/a@b",
        "docker login --password-stdin && docker run -p 8080:80 app",
        "sshpass -f file ssh -p 2222 db",
        "each row is identified by 'name'",
        "\"next-auth\": \"5.0.0-beta.25\", \"jsonwebtoken\": \"^9.0.2\"",
        "input Login { email: String! password: String! }",
        "PASSWORD=changeme",
        "POSTGRES_PASSWORD: postgres",
        "await User.create({\n  email,\n  password: hashed\n});",
        "export const THEME_KEY = \"user-theme-preference\";",
        "password = models.CharField(max_length=128)",
        "'password' => 'required|min:8',",
        "Password string `json:\"password\"`",
        "password VARCHAR(255) NOT NULL,",
        "\"password\": \"Passwort\",",
        "secret_arn = \"arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-Zq7Lm2\"",
        "password: SecretStr",
        "token: AccessTokenResponse",
        "struct Login {\n    password: ZeroizingCell,\n}",
        "Send the password to CloudWatch.",
        "use crate::{ConnectionTrafficSecrets, KeyLog, Tls13CipherSuite, Writer};",
        "export {\n  fetchToken,\n  isWindows10,\n  isGeminiWorktree,\n};",
        "const { apiKey, azureADTokenProvider } = options;",
        "const options = {\n  apiKey: maxContentLength\n};",
        "openssl req -x509 -newkey rsa:2048 -keyout key.pem",
        "sk-ssh-ed25519-cert-v01@openssh.com",
        "napi_check_object_type_tag(env)",
        r#"Auth: "\u0410\u0443\u0442\u0435\u043D\u0442""#,
        &format!("{}f({{text:a,token:null,line:this.yylineno}});return", "a=g(b);".repeat(40)),
        "sk-ecdsa-sha2-nistp256-cert-v01@openssh.com",
        "a{--debugToken-value:#6c6c6ccc;--debugToken-name:#a31515}",
        "nextPageToken: \"Zq7Lm2Xv9Tb4Kd8Rw3Hn6Yc5\"",
        &format!("client-certificate-data: {}", encoded_pem("CERTIFICATE")),
    ] {
        assert_eq!(redacted(text), text);
    }
}

/// Each text has up to 80,000 candidates. Reading the rest of it again for each would take billions of steps.
#[test]
fn hostile_text_takes_linear_time() {
    let cut_key = format!("-----BEGIN {}-----\n{}\n{}", "PRIVATE KEY", random(64), ".\n".repeat(9));
    let key = format!("ghp_{}", random(36));
    for unit in [
        "token=",
        "token_",
        "api key 1 ",
        "key: key?",
        "key_a:",
        "PASSWORD=a(",
        "://a:1/",
        "://a:1/@a",
        "://a:@/@",
        "name: token 1 ",
        "<token ",
        "<token>a",
        "**token ",
        "f('token','",
        "token: |\n ",
        "docker login ",
        "sk-",
        "mysql ",
        "a,token\n",
        "password ",
        "login(a,",
        "docker login -p $A ",
        "grant PASSWORD '$A' ",
        "\x1b[1",
        "\x1b[mkey",
        "PASSWORD=a1a1a1a1b a1a1a1a1a1",
        &cut_key,
    ] {
        let clean = redacted(&format!("{}\n\nUse {key} now.", unit.repeat(250_000 / unit.len())));
        assert!(clean.ends_with("Use [REDACTED:github-token] now."), "{unit:?}");
    }
}

#[test]
fn what_printing_removes_hides_no_secret() {
    let key = format!("ghp_{}", random(36));
    let utf16: String = "DB_PASSWORD=swordfish\r\n".chars().flat_map(|c| [c, '\0']).collect();
    for (text, expected) in [
        (utf16, "DB_PASSWORD=[REDACTED:secret]\n\n"),
        // As `tput sgr0` ends a colour.
        ("\x1b[1mPASSWORD\x1b(B\x1b[m=swordfish".to_owned(), "PASSWORD=[REDACTED:secret]"),
        (key.replace('_', "\u{202c}_\x1b[2J"), "[REDACTED:github-token]"),
        (format!("a\0{key}\0."), "a[REDACTED:github-token]."),
    ] {
        assert_eq!(printable(&redacted(&text)), expected, "{text:?}");
    }
    let link = |password: &str| format!("\x1b]8;;https://a:{password}@db\x07db\x1b]8;;\x07");
    assert_eq!(redacted(&link("swordfish")), link("[REDACTED:password]"));
}
