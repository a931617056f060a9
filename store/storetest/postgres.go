package storetest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrNoPostgres says that PostgreSQL is not installed.
var ErrNoPostgres = errors.New("PostgreSQL is not installed. To get it: e2e/tools.sh postgres")

// Postgres is a throwaway server in a temporary folder. Its user is hearsay,
// with the password in Password.
type Postgres struct {
	bin, dir  string
	port      int
	durable   bool
	databases atomic.Int64

	guard    *exec.Cmd
	lifeline io.Closer
}

// Password is the throwaway servers' password.
const Password = "example-password"

// StartPostgres starts a server. One that is not durable skips every flush.
func StartPostgres(durable bool) (*Postgres, error) {
	p := &Postgres{durable: durable}
	if path, err := exec.LookPath("initdb"); err == nil {
		p.bin = filepath.Dir(path)
	} else if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		p.bin = filepath.Dir(found[len(found)-1])
	} else {
		return nil, ErrNoPostgres
	}
	var err error
	if p.port, err = FreePort(); err != nil {
		return nil, err
	}

	out, err := p.shell(`set -e; dir=$(mktemp -d /tmp/hearsay-postgres-XXXXXX); echo "$2" >"$dir/password"
		"$1/initdb" --no-sync -U hearsay -A scram-sha-256 --pwfile "$dir/password" -E UTF8 --locale C -D "$dir/data" >/dev/null
		printf %s "$dir"`, p.bin, Password).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("initdb: %w: %s", err, out)
	}
	p.dir = string(out)
	// This stops the server once the pipe closes, which it does however the tests end.
	p.guard = p.shell(`cat >/dev/null; "$1/pg_ctl" -D "$2/data" -m immediate stop >/dev/null 2>&1; rm -rf "$2"`, p.bin, p.dir)
	if p.lifeline, err = p.guard.StdinPipe(); err == nil {
		err = p.guard.Start()
	}
	if err != nil {
		return nil, err
	}
	return p, p.Start()
}

// shell runs a script as someone whom PostgreSQL accepts, which root is not.
func (p *Postgres) shell(script string, values ...string) *exec.Cmd {
	argv := append([]string{"sh", "-c", script, "sh"}, values...)
	if os.Geteuid() == 0 {
		argv = append([]string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}, argv...)
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = "/"
	return cmd
}

func (p *Postgres) control(values ...string) error {
	out, err := p.shell(`exec "$@"`, append([]string{p.bin + "/pg_ctl", "-w", "-D", p.dir + "/data", "-l", p.dir + "/log"}, values...)...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("pg_ctl: %w: %s", err, out)
	}
	return nil
}

// Start starts the server again after Stop.
func (p *Postgres) Start() error {
	return p.control("-o", fmt.Sprintf("-h 127.0.0.1 -p %d -k %s -c fsync=%t -c max_connections=300", p.port, p.dir, p.durable), "start")
}

// Stop takes the server away, ending its connections.
func (p *Postgres) Stop() error { return p.control("-m", "fast", "stop") }

// Close stops the server and removes its folder.
func (p *Postgres) Close() error { return errors.Join(p.lifeline.Close(), p.guard.Wait()) }

func (p *Postgres) url(database string) string {
	return fmt.Sprintf("postgres://hearsay:%s@127.0.0.1:%d/%s?sslmode=disable", Password, p.port, database)
}

// CreateDatabase returns the URL of a new, empty database.
func (p *Postgres) CreateDatabase() (string, error) {
	name := fmt.Sprint("hearsay_", p.databases.Add(1))
	return p.url(name), execute(p.url("postgres"), "CREATE DATABASE "+name)
}

// Settle does at once the maintenance that follows a bulk load, so that it does not
// fall into a measurement.
func (p *Postgres) Settle(url string) error {
	return errors.Join(execute(url, "VACUUM ANALYZE"), execute(url, "CHECKPOINT"))
}

func execute(url, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}

// NewDatabase is CreateDatabase for a test.
func (p *Postgres) NewDatabase(t testing.TB) string {
	t.Helper()
	url, err := p.CreateDatabase()
	if err != nil {
		t.Fatalf("create a database: %v", err)
	}
	return url
}

// NewPostgres starts a server for one test, which may stop and start it.
func NewPostgres(t testing.TB) *Postgres {
	t.Helper()
	p, err := StartPostgres(false)
	need(t, err)
	t.Cleanup(func() {
		if err := p.Close(); err != nil {
			t.Errorf("stop PostgreSQL: %v", err)
		}
	})
	return p
}

var shared = sync.OnceValues(func() (*Postgres, error) { return StartPostgres(false) })

func sharedPostgres(t testing.TB) *Postgres {
	t.Helper()
	p, err := shared()
	need(t, err)
	return p
}

func need(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrNoPostgres) && os.Getenv("CI") != "true" {
		t.Skipf("SKIPPED: %v", err)
	}
	if err != nil {
		t.Fatal(err)
	}
}
