package deliver

import (
	"context"
	"sync"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/mapping/names"
	"e4l2zimbra/zimbraclient"
)

// tagSet creates tags before their first use. Zimbra would make a tag that no
// client lists, and drops one that differs from another only in its accents.
type tagSet struct {
	zimbra  *account.Account
	records *checkpoint.Mailbox

	mu sync.Mutex
	// spelling has the mailbox's tags by their folded names.
	spelling map[string]string
}

// ensure gives the tags as the mailbox spells them.
func (s *tagSet) ensure(ctx context.Context, tags []string) (spelt []string, err error) {
	if len(tags) == 0 {
		return nil, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.spelling == nil {
		if err := s.load(ctx); err != nil {
			return nil, err
		}
	}
	for _, tag := range tags {
		folded := names.Fold(tag)
		if s.spelling[folded] == "" {
			if err := s.records.Commit(s.records.Tags.Put(folded, &checkpoint.Tag{Name: tag})); err != nil {
				return nil, err
			}
			_, err := s.zimbra.RunOne(ctx, zimbraclient.CreateTag{Name: tag})
			if err != nil && !zimbraclient.IsFault(err, zimbraclient.CodeAlreadyExists) {
				return nil, err
			}
			s.spelling[folded] = tag
		}
		spelt = append(spelt, s.spelling[folded])
	}
	return spelt, nil
}

func (s *tagSet) load(ctx context.Context) error {
	tags, err := s.zimbra.ReadTags(ctx)
	if err != nil {
		return err
	}
	s.spelling = map[string]string{}
	for _, tag := range tags {
		s.spelling[names.Fold(tag.Name)] = tag.Name
	}
	return nil
}
