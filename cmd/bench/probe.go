//go:build unix

package main

import (
	"context"
	"net/http"
	"slices"
	"syscall"
	"time"

	"e4l2zimbra/internal/config"
	"e4l2zimbra/internal/testutil/trial"
	"e4l2zimbra/swapclient"
)

// roundTrips are those of the smallest call to each idle server.
type roundTrips struct{ source, zimbra time.Duration }

// probe measures the round trips, and reads the most connections that the site allows.
func probe(ctx context.Context, site *trial.Site) (trips roundTrips, connections int, err error) {
	settings, err := config.Load(site.Config())
	if err != nil {
		return trips, 0, err
	}
	client := &http.Client{Transport: &http.Transport{}}
	defer client.CloseIdleConnections()
	login := swapclient.Login{Username: trial.Manager, Password: trial.Password}
	source, err := swapclient.Dial(ctx, swapclient.Options{WSDL: site.WSDLURL, HTTP: client, Zone: time.UTC}, login)
	if err != nil {
		return trips, 0, err
	}
	trips.source, err = medianTime(func() error {
		_, err := source.Workgroup(ctx, login)
		return err
	})
	if err != nil {
		return trips, 0, err
	}
	trips.zimbra, err = medianTime(func() error {
		answer, err := client.Head(site.ZimbraURL)
		if err != nil {
			return err
		}
		return answer.Body.Close()
	})
	return trips, settings.Source.MaxConnections, err
}

func medianTime(call func() error) (time.Duration, error) {
	times := make([]time.Duration, 15)
	for i := range times {
		start := time.Now()
		if err := call(); err != nil {
			return 0, err
		}
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return times[len(times)/2], nil
}

// ownCPU is what this process, and so the simulators, have used.
func ownCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
