package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"e4l2zimbra/internal/sim/company"
	"e4l2zimbra/internal/sim/swapsim"
	"e4l2zimbra/internal/sim/zimbrasim"
)

// The simulated source's manager, and the seed of its sample company.
const (
	sampleManager  = "manager"
	samplePassword = "manager"
	sampleSeed     = 1
)

func newSimulateCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use:   "simulate",
		Short: "Serve a simulated Exchange4Linux or Zimbra, for rehearsals",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return usageError("simulate needs swap or zimbra") },
	}
	command.AddCommand(newSimulateSwapCommand(a), newSimulateZimbraCommand(a))
	return command
}

func newSimulateSwapCommand(a *app) *cobra.Command {
	var listen, bags, formName string
	options := swapsim.Options{Username: sampleManager, Password: samplePassword}
	var formNames []string
	forms := append(swapsim.Forms(), swapsim.Dialects()...)
	for _, form := range forms {
		formNames = append(formNames, form.Name)
	}
	command := &cobra.Command{
		Use:     "swap",
		Short:   "Serve a sample company, or a folder of property bags, over SWAP",
		Example: "  e4l2zimbra simulate swap --listen 127.0.0.1:8080",
		Args:    cobra.NoArgs,
		RunE: a.action(func(command *cobra.Command, _ []string) (err error) {
			form := slices.Index(formNames, formName)
			if form < 0 {
				return usageError("--form is one of " + strings.Join(formNames, ", "))
			}
			if options.Form = forms[form]; bags == "" {
				options.Stores, _ = company.Demo(sampleSeed)
			} else if options.Stores, err = swapsim.FromBags(bags); err != nil {
				return err
			}
			return a.simulate(command.Context(), listen, swapsim.New(options), swapsim.WSDLPath, sampleManager, samplePassword)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&listen, "listen", "127.0.0.1:8080", "listen on `ADDR`")
	flags.StringVar(&bags, "bags", "", "serve the property bags in `DIR` as the store anna")
	flags.StringVar(&formName, "form", formNames[0], "answer in this wire `FORM`: "+strings.Join(formNames, ", "))
	flags.DurationVar(&options.Latency, "latency", 0, "add this delay to every call")
	return command
}

func newSimulateZimbraCommand(a *app) *cobra.Command {
	var listen string
	var options zimbrasim.Options
	command := &cobra.Command{
		Use:     "zimbra",
		Short:   "Serve an empty Zimbra, with its default limits and its traps",
		Example: "  e4l2zimbra simulate zimbra --listen 127.0.0.1:7071 --account anna@example.org",
		Args:    cobra.NoArgs,
		RunE: a.action(func(command *cobra.Command, _ []string) error {
			if len(options.Accounts) == 0 {
				_, rows := company.Demo(sampleSeed)
				options.Accounts = accountsOf(rows)
			}
			server := zimbrasim.New(options)
			defer server.Close()
			return a.simulate(command.Context(), listen, server, "", zimbrasim.AdminName, zimbrasim.AdminPassword)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&listen, "listen", "127.0.0.1:7071", "listen on `ADDR`")
	flags.StringArrayVar(&options.Accounts, "account", nil, "have an account with this `ADDRESS` (repeatable; default: those of the sample company)")
	flags.Int64Var(&options.UploadLimit, "upload-limit", 0, "set zimbraFileUploadMaxSize to `BYTES` (default 10485760)")
	flags.DurationVar(&options.Latency, "latency", 0, "add this delay to every request")
	return command
}

func accountsOf(rows []company.Mailbox) (accounts []string) {
	for _, row := range rows {
		accounts = append(accounts, row.Target)
	}
	return accounts
}

// simulate serves until it is interrupted, which is its normal end.
func (a *app) simulate(ctx context.Context, address string, handler http.Handler, path, username, password string) error {
	url, stop, err := serve(address, handler)
	if err != nil {
		return err
	}
	defer stop()
	err = a.print(map[string]string{"url": url + path, "username": username, "password": password}, func(w io.Writer) {
		fmt.Fprintf(w, "Serving %s%s for %s with the password %s. Stop with Ctrl-C.\n", url, path, username, password)
	})
	<-ctx.Done()
	return err
}

func serve(address string, handler http.Handler) (url string, stop func(), err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}
