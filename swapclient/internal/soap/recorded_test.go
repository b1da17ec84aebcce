package soap

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"e4l2zimbra/internal/testutil/shareddata"
	"e4l2zimbra/mapi"
	"e4l2zimbra/mapi/pid"
	"e4l2zimbra/swapclient/wire"
)

type wantedValue struct {
	Key, Type, Status string
	Value             json.RawMessage
}

type wanted struct {
	Result struct{ Message string }
	Data   *string
	Rows   [][]wantedValue
	Fault  *struct {
		Code, String   string
		DetailContains []string
	}
}

// rows collects entries by their holder.
type rows struct {
	done [][]wire.Entry
	open []wire.Entry
}

func (r *rows) Entry(_ int, entry wire.Entry, _ int64) error {
	r.open = append(r.open, entry)
	return nil
}

func (r *rows) End(int) error {
	r.done, r.open = append(r.done, r.open), nil
	return nil
}

func TestWhatZSIWrote(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(shareddata.Dir(t, "zsi"), "*.xml"))
	if len(paths) == 0 {
		t.Fatal("no samples")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			var want wanted
			sample, _ := os.ReadFile(path)
			text, _ := os.ReadFile(strings.TrimSuffix(path, ".xml") + ".want.json")
			if err := json.Unmarshal(text, &want); err != nil {
				t.Fatal(err)
			}
			checkSample(t, sample, want)
			for length := range bytes.LastIndexByte(sample, '>') + 1 {
				if _, err := Decode(bytes.NewReader(sample[:length]), &rows{}); err == nil || errors.As(err, new(*Fault)) {
					t.Fatalf("its first %d bytes gave %v", length, err)
				}
			}
		})
	}
}

func checkSample(t *testing.T, sample []byte, want wanted) {
	var got rows
	summary, err := Decode(iotest.OneByteReader(bytes.NewReader(sample)), &got)
	if fault, ok := errors.AsType[*Fault](err); ok && want.Fault != nil {
		for _, part := range want.Fault.DetailContains {
			if fault.Code != want.Fault.Code || fault.Reason != want.Fault.String || !strings.Contains(fault.Detail+fault.Trace, part) {
				t.Errorf("got %#v, want %+v", fault, want.Fault)
			}
		}
		return
	}
	if err != nil || want.Fault != nil || summary.Message != want.Result.Message || len(got.done) != len(want.Rows) {
		t.Fatalf("%d rows, %+v, %v", len(got.done), summary, err)
	}
	if want.Data != nil {
		if data, err := large(string(sample)); err != nil || hex.EncodeToString([]byte(data)) != *want.Data {
			t.Errorf("got %x, %v", data, err)
		}
	}
	for i, row := range want.Rows {
		if len(got.done[i]) != len(row) {
			t.Fatalf("row %d has %d entries, want %d", i, len(got.done[i]), len(row))
		}
		for j, value := range row {
			lostByZSI := value.Key == "TinyFloat" || value.Key == "EmptyList"
			if entry := got.done[i][j]; entry.Key != value.Key || entry.Status != value.Status || !lostByZSI && !matches(entry.Value, value) {
				t.Errorf("got %+v, want %s %s %s", entry, value.Key, value.Type, value.Value)
			}
		}
	}
}

func matches(raw wire.Value, want wantedValue) bool {
	var text string
	var list []wantedValue
	var members map[string]wantedValue
	for _, target := range []any{&text, &list, &members} {
		_ = json.Unmarshal(want.Value, target) // one of them fits
	}
	ok := raw.Kind.String() == strings.Replace(want.Type, "map", "list", 1) && len(raw.Members) == len(list)+len(members)
	for i := 0; ok && i < len(list); i++ {
		ok = matches(raw.Members[i], list[i])
	}
	for name, value := range members {
		member, _ := raw.Member(name)
		ok = ok && matches(member, value)
	}
	item, _ := new(wire.Builder).Item("", []wire.Entry{{Key: "x", Value: raw}})
	switch value := item.Props[pid.ID{Name: "x"}].(type) {
	case string:
		return ok && value == strings.TrimRight(text, "\x00")
	case int64:
		return ok && (fmt.Sprint(value) == text || fmt.Sprint(uint64(value)) == text)
	case float64:
		return ok && strconv.FormatFloat(value, 'f', -1, 64) == text
	case bool:
		return ok && fmt.Sprint(value) == text
	case time.Time:
		return ok && value.Format(time.RFC3339Nano) == text
	case mapi.Blob:
		return ok && hex.EncodeToString(item.Props.Bytes(pid.ID{Name: "x"})) == text
	}
	return ok
}
