// Package postgres keeps the names of package state in PostgreSQL, for servers on several machines.
//
// Each change is one transaction in one round trip, and is durable when it returns. Locks are
// advisory locks, all on one connection. Each is taken with a new token, which every change
// below it must show, so that a holder whose connection has broken cannot undo the next one's work.
//
// # Stored format
//
// schema.sql has the tables, and their version. They are made on first use, in the first schema of the search path.
package postgres

import (
	"context"
	"crypto/tls"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"lx/internal/base/state"
)

//go:embed schema.sql
var schema string

const (
	schemaVersion = 1
	// poolSize is the most connections beside that of the locks, unless the URL has pool_max_conns.
	poolSize = 8

	connectWithin = 5 * time.Second
	answerWithin  = 20 * time.Second
)

// settings are those of every connection. The database gives up a machine
// that has been silent for about 20 seconds, and so lets go of its locks.
const settings = `SET default_transaction_isolation = 'read committed';
	SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3; SET tcp_user_timeout = 20000;
	SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'`

// DB is one process's connections to the database.
type DB struct {
	pool  *pgxpool.Pool
	locks *locks
	trips atomic.Int64
}

// Open connects to a postgres:// URL, and makes the tables if they are missing. No error repeats any of the URL.
func Open(ctx context.Context, url string) (*DB, error) {
	if !strings.HasPrefix(url, "postgres://") && !strings.HasPrefix(url, "postgresql://") {
		return nil, errors.New("give a URL such as postgres://USER@HOST/DATABASE")
	}
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, errors.New("the URL is not valid, or a file that it names cannot be read; in a password, write signs such as / and # as %2F and %23")
	}
	if !strings.Contains(url, "pool_max_conns=") {
		config.MaxConns = poolSize
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectWithin
	}
	config.ConnConfig.AfterConnect = func(ctx context.Context, conn *pgconn.PgConn) error { return conn.Exec(ctx, settings).Close() }
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return false } // A read that fails is tried again.
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, failure(err)
	}
	db := &DB{pool: pool, locks: newLocks(config.ConnConfig)}
	if err := db.prepare(ctx); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// prepare makes the tables, or checks their version. Replicas that start together take turns.
func (db *DB) prepare(ctx context.Context) error {
	ctx, stop := context.WithTimeout(ctx, answerWithin)
	defer stop()
	var version int
	err := pgx.BeginFunc(ctx, db.pool, func(tx pgx.Tx) error {
		var missing bool
		_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('lx_schema', 0))`)
		if err == nil {
			err = tx.QueryRow(ctx, `SELECT NOT EXISTS (SELECT FROM pg_tables WHERE tablename = 'lx_schema' AND schemaname = ANY (current_schemas(false)))`).Scan(&missing)
		}
		if err == nil && missing {
			_, err = tx.Exec(ctx, schema)
		}
		if err != nil {
			return err
		}
		return tx.QueryRow(ctx, `SELECT version FROM lx_schema`).Scan(&version)
	})
	if err == nil && version != schemaVersion {
		return fmt.Errorf("the database's tables are of version %d, from a later lx; this one knows version %d", version, schemaVersion)
	}
	return failure(err)
}

// Close ends the connections, and with them every lock.
func (db *DB) Close() {
	db.locks.close()
	db.pool.Close()
}

// send runs a batch as one transaction.
func (db *DB) send(batch *pgx.Batch, patience time.Duration) error {
	ctx, stop := context.WithTimeout(context.Background(), patience)
	defer stop()
	db.trips.Add(1)
	err := db.pool.SendBatch(ctx, batch).Close()
	if isBroken(err) {
		db.pool.Reset() // The others have most likely broken with it.
	}
	return err
}

// ask runs the statements that queue adds, which change nothing, and so can be tried again on a new connection.
func (db *DB) ask(queue func(*pgx.Batch)) (err error) {
	for range 2 {
		var batch pgx.Batch
		queue(&batch)
		if err = db.send(&batch, answerWithin); !isBroken(err) {
			break
		}
	}
	return failure(err)
}

// forEach scans each row of a statement into some values, and calls do.
func forEach(statement *pgx.QueuedQuery, into []any, do func()) {
	statement.Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, into, func() error { do(); return nil })
		return err
	})
}

// isBroken reports whether a connection has turned out to be dead, so that a new one may do.
func isBroken(err error) bool {
	if _, isNew := errors.AsType[*pgconn.ConnectError](err); err == nil || isNew || errors.Is(err, context.DeadlineExceeded) {
		return false
	}
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return !ok || refusal.SeverityUnlocalized == "FATAL"
}

// The codes that schema.sql raises.
const (
	lockLostCode = "LX001"
	missingCode  = "LX002"
)

var errLockLost = fmt.Errorf("%w: the connection to the database broke meanwhile; try again", state.ErrUnavailable)

// failure gives only the cause of an error. pgx's own words have the host and
// the user, which scripts must not learn, and which in a mistyped URL hold the password.
func failure(err error) error {
	cause := "the connection broke"
	refusal, isRefusal := errors.AsType[*pgconn.PgError](err)
	switch {
	case err == nil:
		return nil
	case isRefusal && refusal.Code == missingCode:
		return fs.ErrNotExist
	case isRefusal && refusal.Code == lockLostCode:
		return errLockLost
	case isRefusal:
		cause = refusal.Message
	case errors.Is(err, context.DeadlineExceeded):
		cause = "no answer in time"
	case is[*net.DNSError](err):
		cause = "its host cannot be found"
	case is[*tls.CertificateVerificationError](err):
		cause = "its certificate is not trusted"
	case is[syscall.Errno](err):
		errno, _ := errors.AsType[syscall.Errno](err)
		cause = errno.Error()
	case is[*pgconn.ConnectError](err):
		cause = "no connection can be made; check the port and sslmode"
	}
	return fmt.Errorf("%w: PostgreSQL: %s", state.ErrUnavailable, cause)
}

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}
