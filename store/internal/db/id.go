package db

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// NewID returns a short random id. With 45 bits a collision, which a unique
// index would refuse, takes tens of millions of writes among a million claims.
func NewID[T ~string](prefix string) T { return T(prefix + RandomText(9)) }

// RandomText returns n random letters and digits.
func RandomText(n int) string { return strings.ToLower(rand.Text()[:n]) }

// NewSecret returns 200 random bits. They are too many to guess, so a plain
// hash is enough to store them by.
func NewSecret() string { return RandomText(20) + RandomText(20) }

// HashOf is how a secret is stored.
func HashOf(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}
