package stream

import (
	"fmt"
	"io"
	"log/slog"
	"runtime/debug"
)

// Pipe runs write on a goroutine of its own, and gives a reader of what it writes.
// The caller may stop reading at any point, and must call Close.
func Pipe(write func(io.Writer) error) *Reader {
	from, to := io.Pipe()
	r := &Reader{pipe: from, done: make(chan struct{})}
	go func() {
		defer close(r.done)
		writer := &watchedWriter{to: to}
		err := catchPanic(write, writer)
		if !writer.stopped {
			r.err = err
		}
		to.CloseWithError(err)
	}()
	return r
}

// watchedWriter notes that the reader has gone, which a writer's error need not show.
type watchedWriter struct {
	to      io.Writer
	stopped bool
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	n, err := w.to.Write(data)
	w.stopped = err != nil
	return n, err
}

// catchPanic turns a panic into an error, which on Pipe's goroutine no caller could do.
func catchPanic(write func(io.Writer) error, to io.Writer) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("panic", "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return write(to)
}

// Reader is the reading end of a Pipe.
type Reader struct {
	pipe *io.PipeReader
	done chan struct{}
	err  error
}

// Read gives the writer's bytes, and then its error or io.EOF.
func (r *Reader) Read(data []byte) (int, error) { return r.pipe.Read(data) }

// Close stops the writer and waits for it. It gives the writer's own error:
// being stopped is none. It may be called again, from any goroutine.
func (r *Reader) Close() error {
	r.pipe.Close()
	<-r.done
	return r.err
}
