package company

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"lx/internal/base/home"
	"lx/internal/base/state"
	"lx/internal/serve/agent"
)

const shortestSecret = 24

// secret encrypts logins and cookies.
type secret struct{ cipher cipher.AEAD }

// loadSecret takes the variable, or else a file that it makes at first. That is with the
// settings and not with the state, so that a backup of the state gives no token away.
func loadSecret(ctx context.Context) (secret, error) {
	text, from := strings.TrimSpace(os.Getenv(agent.SecretVariable)), agent.SecretVariable
	if text == "" {
		var err error
		if from, err = home.Config("server-secret"); err == nil {
			text, err = home.Secret(ctx, from)
		}
		if err != nil {
			return secret{}, err
		}
	}
	if len(text) < shortestSecret {
		return secret{}, fmt.Errorf("%s must be at least %d random characters", from, shortestSecret)
	}
	key := sha256.Sum256([]byte(text))
	block, _ := aes.NewCipher(key[:]) // The size is right.
	sealer, err := cipher.NewGCMWithRandomNonce(block)
	return secret{sealer}, err
}

// secretCheck is an empty text under the secret of the first replica.
const secretCheck = "secret-1/check"

// agree keeps a replica with another secret from storing logins that the rest could not read.
func (s secret) agree(ctx context.Context, shared state.Store) error {
	unlock, err := shared.Lock(ctx, secretCheck+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	sealed, err := shared.Read(secretCheck)
	if errors.Is(err, fs.ErrNotExist) {
		return shared.Write(secretCheck, []byte(s.seal(secretCheck, "")))
	} else if err == nil && s.open(secretCheck, string(sealed), new(string)) != nil {
		return fmt.Errorf("%s is not the one that this database was first used with", agent.SecretVariable)
	}
	return err
}

// seal encrypts a value, so that it opens only for the same purpose.
func (s secret) seal(purpose string, value any) string {
	plain, _ := json.Marshal(value) // Ours hold only strings, numbers and times.
	return base64.RawURLEncoding.EncodeToString(s.cipher.Seal(nil, nil, plain, []byte(purpose)))
}

var errOtherSecret = errors.New("it was encrypted with another secret; see " + agent.SecretVariable)

func (s secret) open(purpose, sealed string, value any) error {
	data, err := base64.RawURLEncoding.DecodeString(sealed)
	if err == nil {
		data, err = s.cipher.Open(nil, nil, data, []byte(purpose))
	}
	if err != nil {
		return errOtherSecret
	}
	return json.Unmarshal(data, value)
}
