//go:build unix

package main

import (
	"bytes"
	"io"
	"net"
	"testing"
	"time"

	"e4l2zimbra/internal/testutil/assert"
	"e4l2zimbra/internal/testutil/trial"
)

func TestItemCountNeedsEachItemAndNoMore(t *testing.T) {
	site, err := trial.Open(t.TempDir(), planFor(0, new(bench).usualStores(1, 1)...))
	assert.NoError(t, err)
	defer site.Close()
	for held, want := range []bool{false, true, false} {
		if err := checkItemCount(site); (err == nil) != want {
			t.Errorf("with %d of 1 mails: %v", held, err)
		}
		_, err := site.Mailbox(site.Stores[0]).Receive("Subject: x\r\n\r\n")
		assert.NoError(t, err)
	}
}

func TestLargeCompanyHasExactlyItsItems(t *testing.T) {
	stores, total := new(bench).largeCompany(1000, 8), 0
	for _, store := range stores {
		total += store.Len()
	}
	if total != 1000 || stores[0].Len() != 100 {
		t.Errorf("%d items, %d in the first mailbox", total, stores[0].Len())
	}
}

func TestPeakHeap(t *testing.T) {
	peak, live, err := peakHeap([]byte("gc 1 @0.1s 2%: 0+1+0 ms clock, 40->44->9 MB, 41 MB goal\ngc 2 @0.2s 2%: 0+1+0 ms clock, 18->20->12 MB, 19 MB goal\n"))
	if peak != 44 || live != 12 || err != nil {
		t.Errorf("peak %d, live %d, %v", peak, live, err)
	}
	if _, _, err := peakHeap(nil); err == nil {
		t.Error("an empty trace passes for a small heap")
	}
}

func TestProxyDelaysAndKeepsEveryByte(t *testing.T) {
	echo, err := net.Listen("tcp", "127.0.0.1:0")
	assert.NoError(t, err)
	defer echo.Close()
	go func() {
		if connection, err := echo.Accept(); err == nil {
			_, _ = io.Copy(connection, connection)
			_ = connection.Close()
		}
	}()
	proxy, err := delayProxy(echo.Addr().String(), roundTrip)
	assert.NoError(t, err)
	defer proxy.Close()
	connection, err := net.Dial("tcp", proxy.Addr().String())
	assert.NoError(t, err)
	defer connection.Close()

	sent, start := bytes.Repeat([]byte("0123456"), 50_000), time.Now()
	_, err = connection.Write(sent)
	assert.NoError(t, err)
	assert.NoError(t, connection.(*net.TCPConn).CloseWrite())
	back, err := io.ReadAll(connection)
	if took := time.Since(start); err != nil || !bytes.Equal(back, sent) || took < roundTrip {
		t.Errorf("%d of %d bytes came back after %s: %v", len(back), len(sent), took, err)
	}
}
