package zimbraclient

import (
	"context"
	"errors"
)

// HiddenFolder is the parent of RootFolder. No client shows its other children.
const HiddenFolder ID = 11

// HiddenFolders lists the children of HiddenFolder, without what lies below them.
func (a *Account) HiddenFolders(ctx context.Context) ([]Folder, error) {
	var w xmlWriter
	w.open("GetFolderRequest", mailNamespace, attr{"depth", "1"})
	w.leaf("folder", number("l", HiddenFolder))
	response, err := ask[foldersResponse](ctx, a.client, a.session, &w)
	if err != nil {
		return nil, err
	}
	if response.Root == nil {
		return nil, unknown(errors.New("the hidden folder is missing from its listing"))
	}
	return response.Root.appendTree(nil)[1:], nil
}
