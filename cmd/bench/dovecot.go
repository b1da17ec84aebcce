//go:build unix

package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"net"
	"net/textproto"
	"os"
	"os/exec"
	osuser "os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// As in the simulated Zimbra, storing a message waits for no disk.
const dovecotConfig = `base_dir = {dir}/run
state_dir = {dir}/state
log_path = {dir}/log
protocols = imap
listen = 127.0.0.1
ssl = no
disable_plaintext_auth = no
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
mail_location = maildir:{dir}/mail
mail_fsync = never
maildir_very_dirty_syncs = yes
passdb {
  driver = static
  args = password={password}
}
userdb {
  driver = static
  args = uid={user} gid={group} home={dir}
}
service anvil {
  chroot =
}
service imap-login {
  chroot =
  inet_listener imap {
    port = {port}
  }
  inet_listener imaps {
    port = 0
  }
}
`

// dovecot is an IMAP server with one mailbox, in a folder of its own, behind a delay proxy.
type dovecot struct {
	dir, password string
	proxy         net.Listener
	process       *exec.Cmd
}

// startDovecot moves the mails into its Inbox.
func startDovecot(ctx context.Context, program string, mails []string) (d *dovecot, err error) {
	d = &dovecot{password: rand.Text()}
	d.dir, err = os.MkdirTemp("", "dovecot-")
	if err != nil {
		return nil, err
	}
	if err := d.start(ctx, program, mails); err != nil {
		log, _ := os.ReadFile(filepath.Join(d.dir, "log"))
		d.stop()
		return nil, fmt.Errorf("dovecot: %w\n%s", err, log)
	}
	return d, nil
}

func (d *dovecot) start(ctx context.Context, program string, mails []string) error {
	owner, ownerErr := unprivileged()
	address, addressErr := freeAddress()
	if err := cmp.Or(ownerErr, addressErr, d.fill(mails)); err != nil {
		return err
	}
	settings := strings.NewReplacer("{dir}", d.dir, "{user}", owner.name, "{group}", owner.group,
		"{password}", d.password, "{port}", strconv.Itoa(address.Port)).Replace(dovecotConfig)
	path := filepath.Join(d.dir, "dovecot.conf")
	if err := cmp.Or(os.WriteFile(path, []byte(settings), 0o600), owner.chown(d.dir)); err != nil {
		return err
	}
	process := exec.CommandContext(ctx, program, "-F", "-c", path)
	process.Stderr = os.Stderr
	process.Cancel = func() error { return process.Process.Signal(syscall.SIGTERM) }
	if owner.uid != os.Getuid() {
		process.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uint32(owner.uid), Gid: uint32(owner.gid)}}
	}
	if err := process.Start(); err != nil {
		return err
	}
	d.process = process
	err := awaitListener(address.String())
	if err == nil {
		d.proxy, err = delayProxy(address.String(), roundTrip)
	}
	return err
}

func (d *dovecot) fill(mails []string) error {
	inbox := filepath.Join(d.dir, "mail", "cur")
	if err := os.MkdirAll(inbox, 0o700); err != nil {
		return err
	}
	for i, mail := range mails {
		info, err := os.Stat(mail)
		if err != nil {
			return err
		}
		// With the sizes in its name, Dovecot need not read a file to learn them.
		if err := os.Rename(mail, filepath.Join(inbox, fmt.Sprintf("%09d.bench,S=%d,W=%[2]d:2,S", i, info.Size()))); err != nil {
			return err
		}
	}
	return nil
}

func (d *dovecot) stop() {
	if d.proxy != nil {
		_ = d.proxy.Close()
	}
	if d.process != nil {
		_ = d.process.Cancel()
		_ = d.process.Wait()
	}
	_ = os.RemoveAll(d.dir)
}

// inspect opens the Inbox, which also builds its index, and measures the round trip.
func (d *dovecot) inspect() (mails int, trip time.Duration, err error) {
	session, err := textproto.Dial("tcp", d.proxy.Addr().String())
	if err != nil {
		return 0, 0, err
	}
	defer session.Close()
	ask := func(command string) error {
		err := session.PrintfLine("tag %s", command)
		for {
			line, readErr := session.ReadLine()
			switch {
			case err != nil || readErr != nil || strings.HasPrefix(line, "tag OK"):
				return cmp.Or(err, readErr)
			case strings.HasPrefix(line, "tag "):
				return fmt.Errorf("dovecot answered %q", line)
			case strings.HasSuffix(line, " EXISTS"):
				_, err = fmt.Sscanf(line, "* %d", &mails)
			}
		}
	}
	if err := cmp.Or(ask("LOGIN bench "+d.password), ask("SELECT INBOX")); err != nil {
		return 0, 0, err
	}
	trip, err = medianTime(func() error { return ask("NOOP") })
	return mails, trip, err
}

type account struct {
	name, group string
	uid, gid    int
}

// unprivileged is the caller, or nobody in place of root, whose mail Dovecot refuses.
func unprivileged() (a account, err error) {
	person, err := osuser.Current()
	if os.Getuid() == 0 {
		person, err = osuser.Lookup("nobody")
	}
	if err != nil {
		return a, err
	}
	group, err := osuser.LookupGroupId(person.Gid)
	if err != nil {
		return a, err
	}
	a = account{name: person.Username, group: group.Name}
	_, err = fmt.Sscan(person.Uid+" "+person.Gid, &a.uid, &a.gid)
	return a, err
}

func (a account) chown(dir string) error {
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error { return cmp.Or(err, os.Lchown(path, a.uid, a.gid)) })
}

func freeAddress() (*net.TCPAddr, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	return listener.Addr().(*net.TCPAddr), listener.Close()
}

func awaitListener(address string) error {
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			return connection.Close()
		}
		if time.Now().After(deadline) {
			return err
		}
	}
}
