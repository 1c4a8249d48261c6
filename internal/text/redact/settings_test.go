package redact

import (
	"strings"
	"testing"
)

func TestASettingGoesUnlessItIsOrdinary(t *testing.T) {
	for _, pair := range []string{
		"DB_PASSWORD=swordfish", "SMTP_PASS=hunter2", "PIN=4821", "API_KEY=made-up-key", "clientSecret=open sesame",
		"STRIPE=qwhdkzmxnvbpeorta", "THING=k8Jd72hQx", "ADMIN=ada@shop.example", "SEED=lamp river stone apple crane",
		"HOOK=https://hooks.example/T0/" + tail, "DB=p@ss w0rd!",
		"SECRET_KEY=supersecret", "DBPASS=swordfish", "PASSWORD_PROD=swordfish", "PASSWORD_DB=hunter2",
		"GMAIL_PW_WORK=qzkxwvbnmlpo", "LICENSE=A1B2-C3D4-E5F6-G7H8", "TOKEN_FOR_CI=k8Jd72hQx",
	} {
		name, value, _ := strings.Cut(pair, "=")
		if got := (Redactor{}).WithSettings(Setting{name, value}).String("it is " + value + "."); got != "it is [redacted]." {
			t.Errorf("%s gave %q", pair, got)
		}
	}
	for _, pair := range []string{
		"DEBUG=true", "PORT=8080", "HOST=localhost", "HOST=127.0.0.1", "URL=http://localhost:3000/api/v1", "ENV=production",
		"REGION=us-east-1", "TZ=Europe/Berlin", "MODULE=shop.settings.test", "NAME=My Shop", "MODEL=gpt-4o-mini",
		"ENGINE=django.db.backends.sqlite3", "LANG=en_US.UTF-8", "TOKEN_TTL=3600", "USE_TOKEN=true", "SORT_KEY=name",
		"DB_PASSWORD=postgres", "SECRET_KEY=test", "PASSWORD=password", "PASSWORD_FILE=run/secrets/db", "EMPTY_SECRET=",
		"MAX_BYTES=10485760", "API_VERSION=2024-02-15-preview", "MODEL=claude-haiku-4-5-20251001", "CACHE_KEY=user_id",
		"PASSWORD_ROUNDS=12000", "AUTH_PROVIDER=open-id", "REFRESH_TOKEN_EXPIRES_IN=604800", "KEY_VAULT_REGION=us-east-1",
		"JWT_TOKEN_LOCATION=headers", "TOKEN_LOG_LEVEL=error", "BYPASS_CACHE=always",
	} {
		name, value, _ := strings.Cut(pair, "=")
		if got := (Redactor{}).WithSettings(Setting{name, value}).String("it is " + value); got != "it is "+value {
			t.Errorf("%s gave %q", pair, got)
		}
	}
}

func TestThePartsOfAValueGoAlone(t *testing.T) {
	for value, part := range map[string]string{
		"postgres://app:swordfish@db/shop": "swordfish", "amqp://app:p%40ss%2Fword@mq": "p@ss/word",
		"app:swordfish@tcp(db:3306)/shop": "swordfish", "Server=db;User Id=app;Password=swordfish;": "swordfish",
		`{"user": "bob", "db": {"password": "Maple7"}}`:                "Maple7",
		"https://hooks.example/w/3f2b8c1e-9d4a-4e7b-8a6c-1b2d3e4f5a6b": "3f2b8c1e-9d4a-4e7b-8a6c-1b2d3e4f5a6b",
		"https://hooks.example/T0/" + tail:                             tail, "first" + tail + ",second" + tail: "second" + tail,
		"-----BEGIN X-----\nab+/" + tail + "\nZz9/k2Qp==\n-----END X-----": "Zz9/k2Qp==",
	} {
		if got := (Redactor{}).WithSettings(Setting{"A", value}).String("got " + part); got != "got [redacted]" {
			t.Errorf("%q gave %q", value, got)
		}
	}
}

func TestAValueGoesHoweverItIsPrinted(t *testing.T) {
	r := Redactor{}.With(`Tr0ub4dor's "é" & $co/\x`, "whsec_9fKq2LmZx81RtYuVb7Nc0PaS")
	for text, want := range map[string]string{
		`'Tr0ub4dor\'s "é" & $co/\\x'`:                            `'[redacted]'`,
		`"Tr0ub4dor's \"\u00e9\" \u0026 $co\/\\x"`:                `"[redacted]"`,
		`b'Tr0ub4dor\'s "\xc3\xa9" & $co/\\x'`:                    `b'[redacted]'`,
		`Tr0ub4dor\'s\ \"é\"\ \&\ \$co/\\x`:                       `[redacted]`,
		`?q=Tr0ub4dor%27s+%22%C3%A9%22%20%26+%24co%2F%5Cx`:        `?q=[redacted]`,
		`<a>Tr0ub4dor&#39;s &quot;é&quot; &amp; $co/\x</a>`:       `<a>[redacted]</a>`,
		`assert 'whsec_9fKq2L...RtYuVb7Nc0PaS' == 'a'`:            `assert '[redacted]...[redacted]' == 'a'`,
		`'whsec_9fKq2[9 chars]uVb7Nc0PaS', whsec_9fKq2LmZx81RtY…`: `'[redacted][9 chars][redacted]', [redacted]…`,
		`whsec_... and whsec_9fKq2L`:                              `whsec_... and whsec_9fKq2L`,
	} {
		if got := r.String(text); got != want {
			t.Errorf("%s gave %s", text, got)
		}
	}
}

func TestNamesAndTitlesKeepWhatCouldBeTheirOwn(t *testing.T) {
	commit := strings.Repeat("0a1b", 10)
	r := Redactor{}.WithSettings(Setting{"DB_PASSWORD", "orders"}, Setting{"CACHE_KEY", commit}, Setting{"A_TOKEN", "k8Jd72hQx"})
	text := "orders/test_orders[orders] " + commit + " k8Jd72hQx"
	for got, want := range map[string]string{
		r.String(text):          "[redacted]/test_orders[[redacted]] [redacted] [redacted]",
		r.Titles().String(text): "orders/test_orders[[redacted]] [redacted] [redacted]",
		r.Names().String(text):  "orders/test_orders[orders] " + commit + " [redacted]",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := (Redactor{}).WithSettings(Setting{"USER", "shop"}, Setting{"PASSWORD", "shop"}).String("shop"); got != "shop" {
		t.Errorf("the user's name became %q", got)
	}
}

func TestTitlesThatDifferInASecretStayApart(t *testing.T) {
	r := Redactor{}.WithSettings(Setting{"A_PASSWORD", "orchid"}, Setting{"B_PASSWORD", "Sunflower7"}).
		Tagging(func(value string) string { return value[:1] }).Titles()
	if got := r.String("test[a-orchid] test[a-Sunflower7] orchid"); got != "test[a-[redacted o]] test[a-[redacted S]] orchid" {
		t.Errorf("got %q", got)
	}
}

func TestASourceIsAskedOnceAndNeverForgets(t *testing.T) {
	values, asked := []string{"first-k8Jd72hQx", "second-k8Jd72hQx"}, 0
	r := Redactor{}.WithSource(func() []Setting { asked++; return []Setting{{"A", values[asked-1]}} })
	text := strings.Join(values, " ")
	if got := r.With("other").String(text) + ", " + r.String(text); got != "[redacted] "+values[1]+", [redacted] "+values[1] {
		t.Errorf("got %q", got)
	}
	r.Refresh()
	if got := r.String(text); got != "[redacted] [redacted]" || r.LongValues(text) != text {
		t.Errorf("got %q, and %q before grading", got, r.LongValues(text))
	}
}

func TestCredentialsInACommandGo(t *testing.T) {
	for _, line := range []string{
		"tool --password @@", "tool --db-password=@@ x", "tool -token @@", "tool --clientSecret '@@'", "PGPASSWORD=@@ psql",
		"cd a && tool \\\n --passphrase \\\n \"@@\"; ls", "curl -u ada:@@ x", "curl -H 'X-Api-Token: @@' x", "mysql -u root -p@@ shop",
		"curl -uada:@@ x", "curl -H X-Api-Key:@@", "tool --token-value @@", "tool --access-token-v2 @@",
		"docker login -p @@", "docker run -e DB_PASSWORD=@@ x", "docker run --env=DB_PASSWORD=@@ x", `ssh h "tool --token '@@'"`,
	} {
		script := strings.ReplaceAll(line, "@@", "swordfish")
		if got := (Redactor{}).WithCommand("sh", "-c", script).String(script); got != strings.ReplaceAll(line, "@@", Mark) {
			t.Errorf("%q gave %q", line, got)
		}
	}
	argv := []string{"tool", "--password", "two words", "--api-key", "-k8Jd72hQx", "--port", "8080", "--pass", "$3cr3t", "-u", "j9Ke83iRy:"}
	got := strings.Join(Redactor{}.WithCommand(argv...).Strings(argv), " ")
	if got != "tool --password [redacted] --api-key [redacted] --port 8080 --pass [redacted] -u [redacted]:" {
		t.Errorf("got %q", got)
	}
	for _, line := range []string{
		"mkdir -p build/output", "tool --token $TOKEN --password --verbose", "tool --password-file passwords.txt", "psql --no-password orders",
		"sort --key name", "docker run -u 1000:1000 x", "tool --max-tokens 100000", "docker login x; mkdir -p orders",
	} {
		if got := (Redactor{}).WithCommand(line).String(line); got != line {
			t.Errorf("%q became %q", line, got)
		}
	}
}

func TestAFlagsValueGoesFromAnyText(t *testing.T) {
	for text, want := range map[string]string{
		"+ deploy --api-key k8Jd72hQx --fast":                               "+ deploy --api-key [redacted] --fast",
		`["--token", "k8Jd72hQx"]`:                                          `["--token", "[redacted]"]`,
		"https://" + tail + "@git.example/x":                                "https://[redacted]@git.example/x",
		"token = base64.b64encode(x); http://localhost:3000?email=a@b.test": "",
		"--password PASSWORD_HERE, --token is required, --token=<value>":    "",
	} {
		if got := (Redactor{}).String(text); got != want && (want != "" || got != text) {
			t.Errorf("%q gave %q", text, got)
		}
	}
}
