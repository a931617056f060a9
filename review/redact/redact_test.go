package redact

import (
	"bufio"
	"encoding/json"
	"os"
	"strings"
	"testing"
)

// tail makes a token's random part, so that no line here looks like a real key.
func tail(n int) string { return strings.Repeat("a1B2c3D4e5", n/10+1)[:n] }

// secrets pairs a text, where @@ stands for the secret, with that secret.
var secrets = [][2]string{
	{"use @@ now", "hsy_" + tail(43)},
	{"use @@ now", "hsy_" + strings.Repeat("abcdefgh", 5)},
	{"id @@.", "AKIA" + strings.ToUpper(tail(16))},
	{"?key=@@&q=1", "AIza" + tail(35)},
	{"(@@)", "ghp_" + tail(36)},
	{`"line\n@@"`, "ghs_" + tail(36)},
	{"x%3D@@", "github_pat_" + tail(60)},
	{"@@", "glpat-" + tail(20)},
	{"@@", "xoxb-" + "1234567890-" + tail(24)},
	{"@@", "sk_live_" + tail(24)},
	{"@@", "sk-" + tail(48)},
	{"@@", "sk-ant-" + "api03-" + tail(400)},
	{"@@", "npm_" + tail(36)},
	{"key @@.", "SG." + tail(22) + "." + tail(43)},
	{"jwt @@, then", "eyJ" + tail(20) + ".eyJ" + tail(400) + "." + tail(43)},
	{"a\n@@\nb", "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n" + tail(64) + "\nab==\n-----END RSA PRIVATE KEY-----"},
	{"@@\nwas cut", "-----BEGIN OPENSSH PRIVATE KEY-----\n" + tail(64) + "\n" + tail(30)},
	{`curl -H "Authorization: Bearer @@" x`, tail(12)},
	{`{"Authorization": "Basic @@"}`, "dXNlcjpwYXNz"},
	{"send Bearer @@", tail(30)},
	{"Cookie: @@", "sid=" + tail(20)},
	{"postgres://app:@@@db.example.com/app", "hunter"},
	{"postgres://app:@@@db.example.com/app", "p@ss:w0rd"},
	{"postgres://app:@@@db.example.com/app", "ab/cd+ef"},
	{"redis://:@@@cache:6379", "letmein"},
	{"https://@@@git.example.com/a/b.git", tail(40)},
	{"https://hooks.slack.com/services/@@", "T000/B000/" + tail(24)},
	{"password=@@ user=ann", "hunter"},
	{"PGPASSWORD=@@ psql", "1234"},
	{"DB_PASS=@@", "$3cr3t!"},
	{"SECRET_KEY: @@", "django-insecure"},
	{"db:\n  password: @@\n", "swordfish"},
	{`{"clientSecret": "@@"}`, "open sesame"},
	{`{\"api_key\":\"@@\"}`, tail(12)},
	{"aws_secret_access_key = @@", tail(20) + "/+" + tail(18)},
	{"Server=x;Password=@@;Port=1", "abc"},
	{"MAPS_KEY=@@", tail(32)},
	{"X-Api-Key: @@ works", tail(32)},
	{"token=@@", tail(900)},
	{"the password is @@.", "hunter22"},
	{"login --password @@ --verbose", "swordfish"},
	{"login --token @@", tail(10)},
	{"login --api-key=@@", "abcdefgh"},
	{"curl -u ann:@@ https://example.com", "swordfish"},
	{"kind: Secret\nstringData:\n  dsn: @@\ntype: Opaque", "plain words"},
	{"data:\r\n  anything: \"@@\"\r\nkind: Secret\r\nmetadata:\r\n  name: db", "c3dvcmRmaXNo"},
	{"kind: Secret\nstringData:\n  app.conf: |\n    @@\n  other: $OTHER", "login ann swordfish"},
	{"items:\n- data:\n    mode: fast\n  kind: ConfigMap\n- data:\n    a: @@\n  kind: Secret", "c3dvcmRmaXNo"},
	{"{\n  \"data\": {\n    \"a\": \"@@\",\n    \"b\": \"\"\n  },\n  \"kind\": \"Secret\"\n}", "c3dvcmRmaXNo"},
	{`{"data":{"a":"@@"},"kind":"Secret","metadata":{"name":"db"}}`, "c3dvcmRmaXNo"},
	{"kind: Secret\nstringData: {a: @@}", "swordfish"},
	{"db-pass: @@", "swordfish"},
	{"use db-pass: @@ there", "Zq81hunterQ"},
	{"vault-pass: @@", "Zq81hunterQ"},
	{"db.pass=@@", "Zq81hunterQ"},
	{`{"dbPass": "@@"}`, "Zq81hunterQ"},
	{"SMTP_PW=@@", "Zq81hunterQ"},
	{"sqlplus scott/@@@orcl", "tiger"},
	{"Run `sqlplus -S scott/@@ as sysdba`", "Zq81hunterN"},
	{`expdp userid=scott/"@@"@//db:1521/orcl`, "Zq81@hunterN"},
	{"jdbc:oracle:thin:scott/@@@orcl", "tiger"},
	{"mysql -u root -p@@ app", "swordfish"},
	{"sshpass -p '@@' ssh -p 22 host", "sword fish"},
	{"env:\n  - name: DB_PASSWORD\n    value: @@\n  - name: DB_HOST\n    value: db-main-01", "swordfish"},
	{"- name: API_TOKEN\r\n  value: \"@@\"\r\n", "open sesame"},
	{"- value: @@\n  name: DB_PASSWORD", "swordfish"},
	{"- name: DB_PASSWORD\n  value: |\n    @@\n- name: B", "swordfish"},
	{`[{"name": "DB_PASSWORD", "value": "@@"}, {"name": "MODE", "value": "production"}]`, "swordfish"},
	{`{\"name\":\"STRIPE_SECRET\",\"value\":\"@@\"}`, tail(12)},
	{"ParameterKey=DBPassword,ParameterValue=@@", "swordfish"},
	{`<add key="smtp.password" value="@@"/>`, "swordfish"},
	{"<name>db.password</name>\n<value>@@</value>", "swordfish"},
	{"user:\n  client-key-data: @@\n", tail(700) + "+/=="},
	{"data:\n  .dockerconfigjson: @@\n", tail(60) + "="},
	{`{".dockerconfigjson":"@@"}`, tail(60)},
	{"tls.key: @@", "LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQo" + tail(41)},
	{`{"auth": "@@"}`, "YW5uOnB3ZA=="},
	{"db.example.com:5432:billing:app:@@\n", "swordfish"},
	{"echo '*:*:*:app:@@' > ~/.pgpass", `p@ss\:word`},
	{"localhost:5432:*:*:@@", "!swordfish"},
	{"DSN=app:@@@tcp(db:3306)/x", "swordfish"},
	{`sql.Open("mysql", "app:@@@unix(/run/mysql.sock)/x")`, "p@ss:w/rd"},
	{"app:@@@db:3306/x", "swordfish"},
	{"db:\n  password: |\n    @@\n  user: app", "swordfish"},
	{"api_key: >-\n  @@\nnext: 1", "first-half\n\n  second-half"},
	{"password: | @@", "swordfish"},
	{"<server><password>@@</password></server>", "sword fish"},
	{"<wsse:Password Type=\"text\">\n  @@\n</wsse:Password>", "swordfish"},
	{"<apiKey><![CDATA[@@]]></apiKey>", tail(12)},
	{"CREATE USER 'app'@'%' IDENTIFIED BY '@@';", "swordfish"},
	{"alter user app identified with caching_sha2_password by \"@@\"", "swordfish"},
	{"CREATE USER app IDENTIFIED BY @@;", "swordfish"},
	{"ALTER ROLE app WITH PASSWORD '@@';", "swordfish"},
	{"JWT_SECRET=@@", "correct-horse-v2"},
	{"run --secret @@", tail(20)},
	{"existingSecret: @@", tail(20)},
}

var clean = []string{
	"kind: ConfigMap\ndata:\n  mode: fast\n---\nkind: Secret\nmetadata:\n  name: db\ndata:\n  a: {{ .Values.a }}",
	"kind: ExternalSecret\ndata:\n  key: prod/db",
	"second-pass: optimise", "--- PASS: TestParse2Files (0.1s)", "sqlplus / as sysdba", "sqlplus scott/$PW@orcl @scripts/init2.sql",
	"npm install scope/pkg@1.2.3", "uses: actions/checkout@v4", "sqlplus lives in opt/oracle19",
	"The token: it expires after an hour, so rotate the secret before the password does.",
	"commit 3f786850e387550fdab836ed7e6dc881de23001b",
	`{"path": "a", "sha256": "` + strings.Repeat("9f86d081", 8) + `"}`,
	`curl -H "Authorization: Bearer $TOKEN"`,
	"Authorization: Bearer <token>", "Authorization: Bearer TOKEN", "Bearer authentication is required",
	"TOKEN=${{ secrets.TOKEN }} password=%PASSWORD% api_key=YOUR_API_KEY SECRET=xxx token=...",
	"postgres://user:${PASSWORD}@db/app postgres://user:password@db/app",
	"ssh://git@example.com:2222/a/b git@example.com:a/b http://localhost:4873/@scope/pkg",
	`token = os.getenv("TOKEN")`, "password=self.password", "token: string", "if password == other", "token=authToken",
	"max_tokens=4096 PWD=/home/ann TOKEN_FILE=/run/token SECRET=/run/secrets/db", "GITHUB_TOKEN= gh auth login",
	"permissions:\n  id-token: write", "persist-credentials: false",
	"the --password flag is gone; use --token instead", "docker run -u 1000:1000 -p 80:80 mysql",
	"sk-learn-pipeline-for-the-2024-model task-" + tail(30), "npm_config_registry_for_the_whole_workspace",
	"ghp_" + strings.Repeat("x", 36), "It starts with -----BEGIN RSA PRIVATE KEY----- and goes on",
	"the password is argon2id hashed", "syn::Token::Comma2000", "Idempotency-Key: " + tail(32),
	"existingSecret: pg-creds-v2", "--set auth.existingSecret=pgcreds2", "imagePullSecret: regcred", "tlsSecret: web-tls-2027",
	"gcloud secrets versions access latest --secret billing-db-v2", "--secret=billing-db-v2", "docker build --secret id=npm2,src=.npmrc .",
	"- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: pg-creds-v2\n      key: password",
	"- name: DB_PASSWORD\n  value: $(DB_PASSWORD)", "- name: DB_HOST\n  value: db-main-01\n- name: DB_PASSWORD\n  value: \"\"",
	"type: kubernetes.io/dockerconfigjson", "--from-file=.dockerconfigjson=config.json",
	"ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUM",
	"hostname:port:database:username:password", "db:5432:app:app:$PGPASSWORD", "2001:4860:abcd:ef01:2345:6789:abcd:1",
	"main.c:1204:warning:unused:x", "org.slf4j:slf4j-api:jar:2.0.9:compile", "127.0.0.1:5432:5432", "arn:aws:iam::123456789012:role/app",
	"user:password@tcp(db:3306)/x", "app:${PW}@tcp(db:3306)/x", "postgres:16@sha256:1234" + tail(60),
	"password: |\nnext: value", "log in with <password> and <token>", "<password>${env.DB_PASSWORD}</password>",
	"Rows are identified by 'tenant_id'", "IDENTIFIED BY '<password>'", "ORDER BY 'name'",
	"缓存目录必须手动清理",
}

func TestSecretsAreReplacedAndTheRestKept(t *testing.T) {
	for _, c := range secrets {
		in, want := strings.Replace(c[0], "@@", c[1], 1), strings.Replace(c[0], "@@", Mark, 1)
		if got := Text(in); got != want {
			t.Errorf("Text(%q)\n got %q\nwant %q", in, got, want)
		}
	}
}

func TestOrdinaryTextIsUntouched(t *testing.T) {
	for _, in := range clean {
		if got := Text(in); got != in {
			t.Errorf("Text(%q) = %q", in, got)
		}
	}
}

func TestRealInstructionsLoseOnlyAssignedSecrets(t *testing.T) {
	f, err := os.Open("../../../shared/data/claims.jsonl")
	if err != nil {
		t.Skip("the evaluation data is absent:", err)
	}
	defer f.Close()
	for lines := bufio.NewScanner(f); lines.Scan(); {
		var claim struct{ Text string }
		if err := json.Unmarshal(lines.Bytes(), &claim); err != nil {
			t.Fatal(err)
		}
		if got := Text(claim.Text); got != claim.Text && !strings.Contains(got, "_SECRET="+Mark) {
			t.Errorf("Text(%q) = %q", claim.Text, got)
		}
	}
}

func FuzzText(f *testing.F) {
	for _, c := range secrets {
		f.Add(strings.Replace(c[0], "@@", c[1], 1))
	}
	for _, in := range clean {
		f.Add(in)
	}
	token := "hsy_" + tail(43)
	f.Fuzz(func(t *testing.T, in string) {
		once := Text(in)
		if twice := Text(once); twice != once {
			t.Fatalf("not idempotent: %q, then %q", once, twice)
		}
		if got := Text(in + " " + token + " " + in); strings.Contains(got, " "+token) {
			t.Fatalf("the token survived: %q", got)
		}
	})
}

func BenchmarkCleanPrompt(b *testing.B) {
	prompt := strings.Repeat("Please fix the failing token refresh test in services/auth.go and update it. ", 5)
	b.ReportAllocs()
	for b.Loop() {
		Text(prompt)
	}
}

// The bytes per second of near misses must not fall as the text grows.
func BenchmarkNearMisses(b *testing.B) {
	for name, n := range map[string]int{"short": 100, "long": 10000} {
		var text string
		for _, miss := range []string{"token=$", "sk-", "eyJa-", "a://b:c/", "-----BEGIN PRIVATE KEY-----", "password='{", "a:1234:", "<token>", "token: |\n $", "name:a,value:"} {
			text += strings.Repeat(miss, n) + " "
		}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Text(text)
			}
		})
	}
}
