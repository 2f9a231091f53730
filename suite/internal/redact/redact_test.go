package redact

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestEchoesAreMaskedAndOrdinaryTextIsNot(t *testing.T) {
	secrets := &Secrets{}
	secrets.Add("Authorization", "Bearer sk-live/0123456789+abcdef")
	secrets.Add("Authorization", "Basic YWRtaW46aHVudGVyMg==")
	secrets.Add("Cookie", "theme=dark; sid=0a1b2c3d4e")
	secrets.Add("X-Api-Key", "name")
	secrets.Add("format", "json")
	secrets.Add("key", "response")
	secrets.Add("token", "true")
	secrets.Add("Mcp-Protocol-Version", "2025-06-18")
	for text, want := range map[string]string{
		`sk-live\/0123456789+abcdef`:           `**************************`,
		`?t=sk-live%2F0123456789%2Babcdef`:     `?t=*****************************`,
		`got "sk-live/0123456…`:                `got "***************…`,
		`wrong password hunter2.`:              `wrong password *******.`,
		`sid=0a1b2c3d4e; theme=dark`:           `sid=**********; theme=dark`,
		`{"name":"name","b":"rename"}`:         `{"name":"****","b":"rename"}`,
		`{"response":"2025-06-18 response"}`:   `{"response":"2025-06-18 ********"}`,
		`{"a":true,"b":"true"}`:                `{"a":true,"b":"****"}`,
		`sk\u002dlive/0123456789\\u002Babcdef`: `************************************`,
		`application/json`:                     `application/json`,
	} {
		NewWithT(t).Expect(secrets.Text(text)).To(Equal(want))
	}
}

func TestAMaskedBodyIsStillJSONOfTheSameLength(t *testing.T) {
	g, random, alphabet := NewWithT(t), rand.New(rand.NewPCG(5, 6)), []rune(`abcXYZ019-_./+=<&"\é`)
	for range 500 {
		secret := make([]rune, 8+random.IntN(40))
		for i := range secret {
			secret[i] = alphabet[random.IntN(len(alphabet))]
		}
		secret[0] = 'k'
		secrets := &Secrets{}
		secrets.Add("X-Token", string(secret))
		body, _ := json.Marshal([]string{"bad key " + string(secret) + " given", url.QueryEscape(string(secret))})

		var masked []string
		g.Expect(secrets.Bytes(body)).To(HaveLen(len(body)))
		g.Expect(json.Unmarshal(secrets.Bytes(body), &masked)).To(Succeed(), "%s", body)
		g.Expect(masked).To(HaveExactElements(MatchRegexp(`^bad key \*+ given$`), MatchRegexp(`^\*+$`)))
	}
}

func TestBase64OfAnythingWithASecretIsMaskedAndStaysBase64(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(7, 8))
	for i := range 300 {
		secret := make([]byte, 6+random.IntN(90))
		for k := range secret {
			secret[k] = "abcXYZ019~?>"[random.IntN(12)]
		}
		secrets := &Secrets{}
		secrets.Add("X-Token", string(secret))
		alphabet, before := []*base64.Encoding{base64.StdEncoding, base64.URLEncoding}[i%2], strings.Repeat(" ", random.IntN(9))
		encoded := alphabet.EncodeToString([]byte(before + string(secret) + " after"))
		encoded = encoded[:16] + "\r\n" + encoded[16:]

		decoded, err := alphabet.DecodeString(secrets.Text(encoded))
		g.Expect(err).NotTo(HaveOccurred())
		for k := range len(secret) - 2 {
			g.Expect(string(decoded)).NotTo(ContainSubstring(string(secret[k : k+3])))
		}
	}
}

func TestOutputLabelsWhatACommandWasGiven(t *testing.T) {
	secrets := &Secrets{}
	secrets.AddCommand("node", []string{"node", "s.js", "--db-pass=a:b c", `{"k":"hunter"}`, "Authorization: Bearer opensesame"},
		[]string{"HOME=/home/ada", "CI=true", "USER=root", "PEM=first-line-of-it\nsecond-line-of-it", "DB=pg://u:p%40ss@h", "PATH=/usr/local/bin:/bin"})
	for text, want := range map[string]string{
		"node: cannot find /home/ada/s.js":      "node: cannot find $HOME/[argument]",
		"bad option --db-pass: a:b c":           "bad option --db-pass: [argument]",
		"{ k: 'hunter' }, opensesame":           "{ k: '[argument]' }, [argument]",
		"second-line-of-it, first-line-of... ":  "$PEM, $PEM... ",
		"p@ss is wrong for root":                "$DB is wrong for $USER",
		"true: no chroot in /usr/local/bundles": "true: no chroot in /usr/local/bundles",
	} {
		NewWithT(t).Expect(secrets.Output(text)).To(Equal(want))
	}
	NewWithT(t).Expect(secrets.Text("root /home/ada")).To(Equal("root /home/ada"), "evidence stays")
}
