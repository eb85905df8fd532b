package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"lx/internal/app/output"
	"lx/internal/app/source"
	"lx/kb/lexiang/account"
)

const loginPatience = 10 * time.Minute

func (a *app) loginCommand() *cobra.Command {
	var client bool
	cmd := &cobra.Command{
		Use:   "login",
		Short: "Log in with a browser, or save a token",
		Long: `Log in with a browser, or save the token given with --token ("-" reads it from
standard input). The login is saved for this endpoint alone, and renews itself.`,
		Example: "  lx login\n  lx login --token - --company acme < token.txt",
		Args:    cobra.NoArgs,
		RunE: interruptibly(func(cmd *cobra.Command, _ []string) error {
			if client {
				return errors.New("login --client is left out, as it needs a private web API; use 'lx login' or 'lx login --token TOKEN'")
			}
			return a.login(cmd.Context(), cmd.Flags().Changed("token"))
		}),
	}
	cmd.Flags().BoolVar(&client, "client", false, "left out")
	cmd.Flags().Lookup("client").Hidden = true
	return cmd
}

func (a *app) login(ctx context.Context, withToken bool) error {
	flags := a.Source.Account
	user, err := account.Locate(account.Flags{URL: flags.URL, Company: flags.Company})
	if err != nil {
		return err
	}
	var receipt account.Receipt
	if withToken {
		receipt, err = saveToken(ctx, user, flags.Token)
	} else {
		receipt, err = browserLogin(ctx, user)
	}
	if err != nil {
		return err
	}
	if receipt.Unchecked != nil {
		note("the token is saved, but could not be checked: %v", receipt.Unchecked)
	} else {
		fmt.Printf("Logged in to %s as %s\n", account.Endpoint(user.URL), receipt.User)
	}
	if user.Tokens != nil {
		note("the token in %s overrules this login until you remove it", user.Origin)
	}
	if !user.Usual && flags.URL != "" {
		note("give the same --url to other commands, or set it in %s", account.ConfigFile())
	}
	return nil
}

func saveToken(ctx context.Context, user account.Account, token string) (account.Receipt, error) {
	if token == "-" {
		text, err := readText(token)
		if err != nil {
			return account.Receipt{}, err
		}
		token = string(text)
	}
	return user.SaveToken(ctx, token)
}

func browserLogin(ctx context.Context, user account.Account) (account.Receipt, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, loginPatience, fmt.Errorf("no answer from the browser in %v; run 'lx login' again", loginPatience))
	defer cancel()
	attempt, err := user.Begin(ctx)
	if err != nil {
		return account.Receipt{}, err
	}
	defer attempt.Close()
	fmt.Printf("Open this address in a browser:\n\n%s\n\nIf the browser is on another machine, paste here the address that it ends at.\n", output.Line(attempt.URL))
	go deliverPasted(attempt, os.Stdin)
	return attempt.Wait(ctx)
}

func deliverPasted(attempt *account.Attempt, input io.Reader) {
	for lines := bufio.NewScanner(input); lines.Scan(); {
		if err := attempt.Deliver(lines.Text()); err != nil {
			note("%v", err)
		}
	}
}

func (a *app) logoutCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "logout",
		Short:   "Remove the saved login and its cached pages; drafts are kept",
		Example: "  lx logout",
		Args:    cobra.NoArgs,
		RunE: interruptibly(func(cmd *cobra.Command, _ []string) error {
			user, err := account.Locate(a.Source.Account)
			if err != nil {
				return err
			}
			found, err := source.Logout(cmd.Context(), user)
			if err != nil {
				return err
			}
			if found {
				fmt.Println("Logged out of", account.Endpoint(user.URL))
			} else {
				fmt.Println("No login was saved for", account.Endpoint(user.URL))
			}
			if user.Tokens != nil {
				note("the token in %s works until you remove it", user.Origin)
			}
			return nil
		}),
	}
}
