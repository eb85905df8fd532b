package home

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"

	"lx/internal/base/atomicfile"
)

// Secret returns the one line of a private file. The first call makes the file, with a random line.
func Secret(ctx context.Context, file string) (string, error) {
	lock, err := Lock(ctx, file+".lock")
	if err != nil {
		return "", err
	}
	defer lock.Close()
	saved, err := os.ReadFile(file)
	if errors.Is(err, os.ErrNotExist) {
		saved = []byte(rand.Text() + "\n")
		err = atomicfile.Write(file, saved)
	}
	secret := strings.TrimSpace(strings.TrimPrefix(string(saved), "\ufeff"))
	if err == nil && secret == "" {
		err = fmt.Errorf("%s is empty; remove it to get a new one", file)
	}
	return secret, err
}
