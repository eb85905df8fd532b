// Package embed turns texts into vectors, through any server that has OpenAI's embeddings API.
package embed

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"lx/internal/base/modelapi"
)

const (
	maxReply      = 64 << 20
	maxDimensions = 16384
	// shortestCut is a length in bytes that every model takes.
	shortestCut = 128
	// A server on a laptop can take minutes over a batch.
	batchTimeout = 5 * time.Minute
	retries      = 5
)

// Endpoint is one model on one server. It is safe for concurrent use.
type Endpoint struct {
	settings Settings
	address  *url.URL
	client   http.Client
	// firstPause is the wait before the first retry.
	firstPause time.Duration
}

// New makes no call.
func New(settings Settings) (*Endpoint, error) {
	address, err := settings.address()
	if err != nil {
		return nil, err
	}
	return &Endpoint{settings, address, modelapi.Client(), 250 * time.Millisecond}, nil
}

// Name is the model's.
func (e *Endpoint) Name() string { return e.settings.Model }

// IsLocal reports whether the server is on this machine.
func (e *Endpoint) IsLocal() bool {
	return e.address.Hostname() == "localhost" || net.ParseIP(e.address.Hostname()).IsLoopback()
}

// refusal is a reply with another status than 200.
type refusal struct {
	status     int
	retryAfter time.Duration
	message    string
}

func (r *refusal) Error() string { return r.message }

// Embed returns a vector for each text, which has the length 1 or is all zeros. It sends less at
// a time to a server that refuses, and a text that is too long for the model loses its end.
func (e *Endpoint) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	return inPieces(ctx, texts, e.call)
}

func (e *Endpoint) call(ctx context.Context, texts []string) ([][]float32, error) {
	body, _ := json.Marshal(struct {
		Model string   `json:"model"`
		Input []string `json:"input"`
	}{e.settings.Model, texts})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, e.failure("cannot be called", err)
	}
	request.Header.Set("Content-Type", "application/json")
	if e.settings.Key != "" {
		request.Header.Set("Authorization", "Bearer "+e.settings.Key)
	}
	response, err := e.client.Do(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, maxReply))
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, e.failure("did not answer in time", nil)
	case err != nil:
		return nil, e.failure("cannot be reached", cmp.Or(errors.Unwrap(err), err)) // The outer error has the whole address.
	case response.StatusCode != http.StatusOK:
		return nil, e.refusal(response, body)
	}
	vectors, err := parseVectors(body, len(texts))
	if err != nil {
		return nil, e.failure("gave no usable vectors", err)
	}
	return vectors, nil
}

// failure is one short line with no secret, whatever the server has said.
func (e *Endpoint) failure(what string, cause error) error {
	if cause != nil {
		what += ": " + modelapi.Quote(cause.Error(), e.settings.Key, e.address)
	}
	return fmt.Errorf("the embeddings server at %s %s", e.address.Host, what)
}

func (e *Endpoint) refusal(response *http.Response, body []byte) *refusal {
	what, cause := fmt.Sprintf("answered HTTP %d", response.StatusCode), error(nil)
	var reply struct {
		Error struct{ Message string }
	}
	switch {
	case response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden:
		what += "; check " + KeyVariable // What it says may quote a part of the key.
	case json.Unmarshal(body, &reply) == nil && reply.Error.Message != "":
		cause = errors.New(reply.Error.Message)
	case len(bytes.TrimSpace(body)) > 0:
		cause = errors.New(string(body))
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	return &refusal{response.StatusCode, time.Duration(min(seconds, 120)) * time.Second, e.failure(what, cause).Error()}
}

func parseVectors(body []byte, count int) ([][]float32, error) {
	var reply struct {
		Data []struct {
			Index     *int
			Embedding []float32
		}
	}
	if json.Unmarshal(body, &reply) != nil {
		return nil, errors.New("its reply is not that of OpenAI's embeddings API")
	}
	if len(reply.Data) != count {
		return nil, fmt.Errorf("%d for %d texts", len(reply.Data), count)
	}
	vectors := make([][]float32, count)
	for place, item := range reply.Data {
		if item.Index != nil {
			place = *item.Index
		}
		if place < 0 || place >= count || vectors[place] != nil {
			return nil, errors.New("they are not numbered as the texts are")
		}
		if size := len(item.Embedding); size == 0 || size > maxDimensions || size != len(reply.Data[0].Embedding) {
			return nil, fmt.Errorf("one has %d numbers", size)
		}
		vectors[place] = Normalize(item.Embedding)
	}
	return vectors, nil
}

// Normalize gives a vector the length 1, in place.
func Normalize(vector []float32) []float32 {
	squares := 0.0
	for _, x := range vector {
		squares += float64(x) * float64(x)
	}
	for i, x := range vector {
		vector[i] = float32(float64(x) / cmp.Or(math.Sqrt(squares), 1))
	}
	return vector
}

// EmbedPatiently is Embed for a sync. It waits for a busy server.
func (e *Endpoint) EmbedPatiently(ctx context.Context, texts []string) ([][]float32, error) {
	return inPieces(ctx, texts, e.embedWithRetries)
}

func inPieces(ctx context.Context, texts []string, send func(context.Context, []string) ([][]float32, error)) ([][]float32, error) {
	vectors, err := send(ctx, texts)
	switch {
	case !MayBeForTexts(err):
		return vectors, err
	case len(texts) > 1:
		first, err := inPieces(ctx, texts[:len(texts)/2], send)
		if err != nil {
			return nil, err
		}
		rest, err := inPieces(ctx, texts[len(texts)/2:], send)
		return append(first, rest...), err
	case len(texts[0]) > shortestCut:
		return inPieces(ctx, []string{strings.ToValidUTF8(texts[0][:len(texts[0])*2/3], "")}, send)
	}
	return nil, err
}

// MayBeForTexts reports whether a server that failed so may take other texts, or fewer. That includes 500, which is what llama.cpp says of a long one.
func MayBeForTexts(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && slices.Contains([]int{http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity, http.StatusInternalServerError}, r.status)
}

func (e *Endpoint) embedWithRetries(ctx context.Context, texts []string) ([][]float32, error) {
	for try := 0; ; try++ {
		limited, cancel := context.WithTimeout(ctx, batchTimeout)
		vectors, err := e.call(limited, texts)
		cancel()
		refused, ok := errors.AsType[*refusal](err)
		if !ok || try >= refused.retries(len(texts)) {
			return vectors, err
		}
		select {
		case <-time.After(max(refused.retryAfter, e.firstPause<<try)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// retries is how often it is worth sending some texts again.
func (r *refusal) retries(texts int) int {
	switch {
	case r.status == http.StatusTooManyRequests || r.status > http.StatusNotImplemented:
		return retries
	case r.status == http.StatusInternalServerError && texts == 1:
		return 1 // A passing fault must not cost a text its end.
	}
	return 0
}
