package lexiang

import (
	"cmp"
	"context"
	"errors"
)

// Profile names the user. Its texts are safe for a terminal.
type Profile struct{ Name, Company, CompanyCode string }

func (p Profile) String() string {
	if p.Company == "" {
		return p.Name
	}
	return p.Name + " of " + p.Company
}

// Profile says who the token belongs to.
func (b *Backend) Profile(ctx context.Context) (Profile, error) {
	me, err := b.whoami(ctx)
	if err != nil {
		return Profile{}, err
	}
	return Profile{oneLine(cmp.Or(me.Staff.Name, me.Staff.ID)), oneLine(me.Company.Name), oneLine(me.Company.Code)}, nil
}

// TokenRefused reports whether err says that the token is missing, wrong or expired.
func TokenRefused(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Kind == BadToken
}
