package redact

import (
	"encoding/json"
	"math/rand/v2"
	"net/url"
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
