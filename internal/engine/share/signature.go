package share

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"e4l2zimbra/checkpoint"
	"e4l2zimbra/internal/engine/account"
	"e4l2zimbra/internal/engine/account/stamp"
	"e4l2zimbra/zimbraclient"
)

// signatureOf gives the section of a folder's metadata that has the records of our
// grants on it. Unlike the checkpoint it cannot be lost, or be an older copy.
// docs/internals/checkpoint.md has the format.
func signatureOf(records []*checkpoint.Share) map[string]string {
	signature := map[string]string{}
	for _, r := range records {
		signature[cmp.Or(r.GranteeID, r.Grantee)] = fmt.Sprintf("%s,%s,%d,%t %s", r.Rights, r.Intended, r.Since, r.OwnerDecides, r.Grantee)
	}
	return signature
}

// parseEntry also reads the short form, which has only the rights and the name.
func parseEntry(folder zimbraclient.ID, key, value string) (record *checkpoint.Share, short bool) {
	state, name, _ := strings.Cut(value, " ")
	fields := strings.Split(state, ",")
	record = &checkpoint.Share{Folder: folder, Grantee: name, Rights: fields[0]}
	if key != name {
		record.GranteeID = key
	}
	if len(fields) < 4 {
		return record, true
	}
	record.Intended = fields[1]
	record.Since, _ = strconv.ParseInt(fields[2], 10, 64)
	record.OwnerDecides, _ = strconv.ParseBool(fields[3])
	return record, false
}

// readSignature lays a folder's signature over its records. An entry of the short
// form was written ahead of its grant, so a record that fits the folder outranks it.
// It gives the entries that the checkpoint lacks, or has in an older state.
func (a *acls) readSignature(folder zimbraclient.Folder) (recovered []*checkpoint.Share) {
	signature := folder.Metadata[stamp.GrantsSection]
	a.signed[folder.ID] = signature
	for _, key := range slices.Sorted(maps.Keys(signature)) {
		entry, short := parseEntry(folder.ID, key, signature[key])
		record := a.recordOf(folder.ID, granteeOf(entry))
		_, fits := a.rightsOf(folder.ID, granteeOf(entry))
		switch {
		case record == nil:
			a.recorded[folder.ID] = append(a.recorded[folder.ID], entry)
			recovered = append(recovered, entry)
		case short && !fits:
			*record = *entry
		case !short && *record != *entry:
			*record = *entry
			recovered = append(recovered, entry)
		}
	}
	return recovered
}

func (a *acls) sign(ctx context.Context, id zimbraclient.ID) error {
	signature := signatureOf(a.recorded[id])
	if _, exists := a.tree[id]; !exists || maps.Equal(signature, a.signed[id]) {
		return nil
	}
	err := a.writeSection(ctx, id, stamp.GrantsSection, signature)
	if err == nil {
		a.signed[id] = signature
	}
	return err
}

// writeSection leaves it to the checkpoint alone where the values do not fit into
// the 10,000 characters of a folder's metadata.
func (a *acls) writeSection(ctx context.Context, id zimbraclient.ID, section string, values map[string]string) error {
	request := zimbraclient.SetMetadata{Item: id, Section: section}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		request.Values = append(request.Values, zimbraclient.Attr{Name: name, Value: values[name]})
	}
	_, err := a.Zimbra.RunOne(ctx, request)
	if zimbraclient.IsFault(err, zimbraclient.CodeTooMuchMetadata) {
		_, err = a.Zimbra.RunOne(ctx, zimbraclient.SetMetadata{Item: id, Section: section})
	}
	if account.IsGoneOrNoFolder(err) {
		return nil
	}
	return err
}
