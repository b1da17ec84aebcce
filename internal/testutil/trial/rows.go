package trial

import (
	"cmp"
	"path/filepath"

	"e4l2zimbra/internal/sim/pstsim"
	"e4l2zimbra/internal/sim/swapsim"
)

// Row says how a store is listed. The zero value is a mailbox on the server with an account of its own.
type Row struct {
	InFile bool
	// Owner has the account, in which the store goes below the folder Into.
	Owner *swapsim.Store
	Into  string
}

// SourceOf gives a store's name in the list.
func (s *Site) SourceOf(store *swapsim.Store) string {
	if s.Rows[store].InFile {
		return store.Name + ".pst"
	}
	return store.Name
}

func (s *Site) ownerOf(store *swapsim.Store) *swapsim.Store {
	return cmp.Or(s.Rows[store].Owner, store)
}

// WriteFiles writes those of the stores that are in files, each as a newer copy of what was there.
func (s *Site) WriteFiles(stores ...*swapsim.Store) (err error) {
	for _, store := range stores {
		if !s.Rows[store].InFile {
			continue
		}
		file := pstsim.FromStore(store)
		file.Earlier = s.written[store]
		if s.written[store], err = file.Write(filepath.Join(s.Dir, s.SourceOf(store))); err != nil {
			return err
		}
	}
	return nil
}
