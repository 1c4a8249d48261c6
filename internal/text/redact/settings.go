package redact

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

// This file decides which named values are secret. A value goes unless it is ordinary, whatever
// its name. Under a secret's name, it goes unless it is a stock placeholder.

// Shorter values would match ordinary words and numbers.
const (
	minDeclared = 4
	minGuessed  = 8
	minRandom   = 16
)

// A Setting is a value and its name, as in a .env file.
type Setting struct{ Name, Value string }

// A Source has settings that are costly to find, so it looks when they are first needed.
type Source struct {
	look func() []Setting

	mu    sync.Mutex
	fresh bool
	known *secrets
}

// WithSource also removes the secrets among the settings that look returns. nil drops the source.
func (r Redactor) WithSource(look func() []Setting) Redactor {
	r.source = nil
	if look != nil {
		r.source = &Source{look: look}
	}
	return r
}

// Refresh has the source look again, for every copy of r. What it has seen stays secret.
func (r Redactor) Refresh() {
	if r.source != nil {
		r.source.mu.Lock()
		defer r.source.mu.Unlock()
		r.source.fresh = false
	}
}

// Prepare has the source look now, if it is yet to.
func (r Redactor) Prepare() { r.source.secrets() }

func (s *Source) secrets() *secrets {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.fresh {
		s.known, s.fresh = s.known.plus(secretsAmong(s.look())), true
	}
	return s.known
}

// WithSettings also removes the secrets among these.
func (r Redactor) WithSettings(settings ...Setting) Redactor { return r.with(secretsAmong(settings)) }

// FromEnv knows the values of the variables whose names say that they are secret.
func FromEnv(environ []string) Redactor {
	var values []string
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		if len(value) >= minGuessed && slices.ContainsFunc(wordsOf(name), isSecretWord) {
			values = append(values, value)
		}
	}
	return Redactor{}.With(values...)
}

// WithVariable is With, except for a setting such as NODE_ENV=test or PORT=8080,
// whose removal would shred a log.
func (r Redactor) WithVariable(name, value string) Redactor {
	if slices.ContainsFunc(wordsOf(name), isSecretWord) {
		return r.With(value)
	}
	const longestWord = len("development")
	isWord := len(value) <= longestWord && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz") == ""
	if isWord || isSmallNumber(value) {
		return r
	}
	return r.with(whole(value, false))
}

// wordsOf splits DB_PASSWORD, --api-key or clientSecret, into lower case.
func wordsOf(name string) []string {
	var spaced strings.Builder
	for i, c := range name {
		if i > 0 && unicode.IsUpper(c) && unicode.IsLower(rune(name[i-1])) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(c))
	}
	return strings.FieldsFunc(spaced.String(), func(c rune) bool { return !unicode.IsLetter(c) })
}

func isSecretWord(word string) bool {
	endings := []string{"key", "token", "secret", "password", "passwd", "passphrase", "credentials"}
	return word == "pass" || word == "pw" || word == "pin" ||
		slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(word, ending) })
}

// namesSecret takes a secret's word anywhere in a name, unless the last word says that the setting is only about one.
func namesSecret(name, value string) bool {
	words := wordsOf(name)
	if len(words) == 0 || words[0] == "no" || slices.Contains(aboutWords, words[len(words)-1]) {
		return false
	}
	isWords := !slices.ContainsFunc(runsOf(value), func(run string) bool { return !isPlainWord(run) })
	for i, word := range words {
		isLast := i == len(words)-1
		switch {
		case !isLast && isSmallNumber(value):
		case word == "key" && (i == 0 || slices.Contains(lookupWords, words[i-1])):
			if !isWords && (isLast || !isOrdinary(value)) { // as it is in SORT_KEY=last_name
				return true
			}
		case slices.Contains(schemeWords, word):
			if !isPlainWord(value) && (isLast || !isOrdinary(value)) { // as it is in --auth basic
				return true
			}
		case (word == "token" || word == "key") && isOrdinary(value) && !slices.Contains(sameWords, words[len(words)-1]) && !isLast:
			// People make up passwords, but no token is a plain word, as in TOKEN_LOG_LEVEL=error.
		case isSecretWord(word) || strings.HasSuffix(word, "pass") && word != "bypass" || strings.HasSuffix(word, "pwd"):
			return true
		}
	}
	return false
}

var (
	aboutWords = strings.Fields(`algorithm alg backend cmd command count dir enabled endpoint env expiration expires expiry file format
		header host id length lifetime limit mode name path policy prefix required size stdin store timeout ttl type uri url`)
	schemeWords = strings.Fields("auth authorization bearer cookie credential creds jwt pat salt")
	sameWords   = strings.Fields("value v")
	lookupWords = strings.Fields("sort cache partition primary foreign project routing")
)

// placeholders stand for a password on a developer's machine, and are in every log.
var placeholders = strings.Fields(`true false none null empty required optional enabled disabled test testing local
	localhost development example dummy fake mock default changeme admin root user guest pass password secret token
	postgres mysql redis mongo rabbitmq`)

func secretsAmong(settings []Setting) (found []secret) {
	inTheOpen := map[string]bool{} // as with a password that is the user's name
	for _, s := range settings {
		own := s.secrets()
		if len(own) == 0 {
			inTheOpen[s.Value] = true
		}
		found = append(found, own...)
		for _, part := range s.parts() {
			found = append(found, part.secrets()...)
		}
	}
	return slices.DeleteFunc(found, func(s secret) bool { return s.isWord && inTheOpen[s.text] })
}

func (s Setting) secrets() []secret {
	value := strings.TrimSpace(s.Value)
	isNamed := namesSecret(s.Name, value)
	if !isNamed && isOrdinary(value) || slices.Contains(placeholders, strings.ToLower(value)) {
		return nil
	}
	found := whole(value, isNamed)
	if len(found) > 0 {
		found[0].isWord = found[0].isWord || isPlainWord(value)
		found[0].isOrdinary = isOrdinary(strings.Replace(value, "@", ".", 1)) // tests are named after e-mail addresses too
	}
	return found
}

// parts are what a program takes out of a value and may print alone: the password of
// a URL, a connection string or JSON, and any random token, as in a list or a webhook's path.
func (s Setting) parts() (parts []Setting) {
	if at := strings.LastIndexByte(s.Value, '@'); at > 0 {
		login := s.Value[:at]
		if _, rest, isURL := strings.Cut(login, "://"); isURL {
			login = rest
		}
		user, password, found := strings.Cut(login, ":")
		if found && password != user && !strings.ContainsAny(password, " \n") {
			decoded, _ := url.PathUnescape(password) // or there is only the one reading
			parts = append(parts, Setting{"password", password}, Setting{"password", decoded})
		}
	}
	for field := range strings.FieldsFuncSeq(s.Value, func(c rune) bool { return strings.ContainsRune(";&?, \n", c) }) {
		name, value, isPair := strings.Cut(field, "=")
		if isPair && namesSecret(name, value) {
			parts = append(parts, Setting{name, value})
		}
	}
	for token := range strings.FieldsFuncSeq(s.Value, func(c rune) bool { return c > 0x7f || !isTokenByte(byte(c)) }) {
		if token != s.Value && (hasRandomRun(token) || isUUID(token)) {
			parts = append(parts, Setting{Value: token})
		}
	}
	name := ""
	for decoder := json.NewDecoder(strings.NewReader(s.Value)); strings.HasPrefix(s.Value, "{"); {
		token, err := decoder.Token()
		if err != nil {
			break
		}
		text, _ := token.(string)
		if namesSecret(name, text) {
			parts = append(parts, Setting{name, text})
			text = ""
		}
		name = text
	}
	return parts
}

func isUUID(text string) bool {
	return len(text) == 36 && strings.Count(text, "-") == 4 && strings.Trim(strings.ToLower(text), "0123456789abcdef-") == ""
}

func declared(value string) []secret { return whole(value, true) }

// whole returns a value, and its lines: output is shown as it comes, so they may come apart.
func whole(value string, isNamed bool) (found []secret) {
	value = strings.TrimSpace(value)
	if len(value) < minDeclared || strings.Contains(Mark, value) || isPath(value) {
		return nil
	}
	add := func(text string) {
		found = append(found, secret{text: text, isWord: len(text) < minGuessed, isDistinct: isDistinct(text, isNamed)})
	}
	add(value)
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		isArmour := strings.HasPrefix(line, "-----") // the same in every key
		if line != value && !isArmour && (len(line) >= minRandom || len(line) >= minGuessed && strings.ContainsAny(line, "0123456789=")) {
			add(line)
		}
	}
	return found
}

func isPath(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Stat(value)
	return err == nil
}

// isDistinct is false of what could be a commit, a branch or a folder, since CI keeps those in variables too.
func isDistinct(value string, isNamed bool) bool {
	const commit, shortCommit = 40, 12
	isHexadecimal := strings.Trim(value, "0123456789abcdef") == ""
	if isHexadecimal && (!isNamed || len(value) == commit || len(value) <= shortCommit) {
		return false
	}
	return isNamed && !isOrdinary(value) || hasRandomRun(value) && !strings.Contains(value, "/")
}

func runsOf(value string) []string {
	return strings.FieldsFunc(value, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
}

func hasRandomRun(value string) bool {
	return slices.ContainsFunc(runsOf(value), func(run string) bool {
		return len(run) >= minRandom && strings.ContainsAny(run, "0123456789")
	})
}

// isOrdinary is true of a short value, and of words and small numbers with the punctuation
// of a name, a path or an address: us-east-1, shop.settings, http://localhost:3000/api.
func isOrdinary(value string) bool {
	const longestQuantity = len("4294967296")
	if len(value) < minGuessed || len(value) <= longestQuantity && strings.Trim(value, "0123456789") == "" {
		return true
	}
	if strings.ContainsAny(value, "@!#$%^") {
		return false
	}
	runs := runsOf(value)
	const mostWords = 3 // more make a passphrase
	if len(runs) > mostWords && !strings.ContainsAny(value, "/.,:0123456789") {
		return false
	}
	mixed := slices.DeleteFunc(slices.Clone(runs), func(run string) bool { return isPlainWord(run) || isSmallNumber(run) })
	if len(mixed) > 2 { // as in a licence's key
		return false
	}
	return !slices.ContainsFunc(runs, func(run string) bool {
		if _, err := time.Parse("20060102", run); err == nil { // as in a model's name
			return false
		}
		const longestAbbreviation = 4 // as in utf8, 4o or 120s
		word := run
		if isDigit(run[len(run)-1]) {
			word = run[:len(run)-1] // sqlite3
		}
		return len(run) > longestAbbreviation && !isSmallNumber(run) && !isPlainWord(word)
	})
}

func isSmallNumber(text string) bool {
	return len(text) <= len("65535") && strings.Trim(text, "0123456789") == ""
}

// isPlainWord takes one case, a capital, or two words in camel case.
func isPlainWord(text string) bool {
	const longest = len("authentication")
	isLetters := !strings.ContainsFunc(text, func(c rune) bool { return !unicode.IsLetter(c) })
	return isLetters && len([]rune(text)) <= longest && len(wordsOf(text)) <= 2
}
