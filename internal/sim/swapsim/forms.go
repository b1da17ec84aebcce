package swapsim

import "math/rand/v2"

const otherNamespace = "http://example.org/exchange4linux/Groupware.wsdl"

// Forms gives a few named forms that together make every choice at least once.
func Forms() []Form {
	return []Form{
		{Name: "typed"},
		{
			Name: "inline", Inline: true, Rows: RowsNested, Namespace: otherNamespace, Localhost: true,
			NumericKeys: true, NamedSeparator: "_", Times: TimeFiletime, IntBooleans: true, Text: TextRaw,
			Announce: AnnounceNameList, Large: LargeSeveralElements, FaultsOK: true, EntryIDs: EntryIDBytes,
		},
		{
			Name: "holders", Lists: ListHolders, Rows: RowsBeside, OtherWrappers: true, WSDL: WSDLComplexType,
			OtherParts: true, Times: TimeFiletimeBytes, Text: TextBase64, Binary: BinaryXSDBase64,
			Announce: AnnounceNameString, Large: LargeRaw, Faults: FaultInHeader, SpecialOnRoot: true, ACL: ACLPairs,
		},
		{
			Name: "any-struct", Lists: ListAnyStruct, WSDL: WSDLElement, ShortParts: true, NamedSeparator: ":",
			ClassInCopies: true, Times: TimeDateTime, Binary: BinaryHex, Large: LargeRawChunked,
			Faults: FaultAsResult, RefusalFault: true, EntryIDs: EntryIDAbsent, BareRows: true,
		},
		{
			Name: "any-array", Lists: ListAnyArray, Rows: RowsNested, ReverseParts: true, Times: TimeTuple,
			Text: TextRaw, Announce: AnnounceNameString, EntryIDs: EntryIDWrapped, HideAssociated: true,
			MoveChangesID: true,
		},
		{
			Name: "encoded-array", Lists: ListEncodedArray, Rows: RowsNested, NumericKeys: true, Text: TextBase64,
			Announce: AnnounceNameList, Large: LargeSeveralElements, OtherTopID: true, ACL: ACLPairs,
		},
		{
			Name: "multiref", Lists: ListMultiref, Rows: RowsBeside, Times: TimeDateTime, IntBooleans: true,
			Faults: FaultInHeader, FaultsOK: true, RefusalFault: true, SpecialOnRoot: true, MoveChangesID: true,
		},
	}
}

// RandomForm makes every choice at random.
func RandomForm(r *rand.Rand) Form {
	coin := func() bool { return r.IntN(2) == 0 }
	return Form{
		Name:      "random",
		Namespace: []string{"", otherNamespace}[r.IntN(2)], OtherWrappers: coin(), WSDL: pick(r, wsdlStyles),
		Localhost: coin(), ShortParts: coin(), OtherParts: coin(), ReverseParts: coin(),
		Lists: pick(r, listStyles), Inline: coin(), Rows: pick(r, rowStyles),
		NumericKeys: coin(), NamedSeparator: []string{"", "_", ":"}[r.IntN(3)], ClassInCopies: coin(),
		Times: pick(r, timeStyles), IntBooleans: coin(), Text: pick(r, textStyles), Binary: pick(r, binaryStyles),
		Announce: pick(r, announcements), Large: pick(r, largeStyles),
		Faults: pick(r, faultStyles), FaultsOK: coin(), RefusalFault: coin(),
		EntryIDs: pick(r, entryIDStyles), SpecialOnRoot: coin(), OtherTopID: coin(), ACL: pick(r, aclStyles),
		BareRows: coin(), HideAssociated: coin(), MoveChangesID: coin(),
	}
}

func pick[Style ~int](r *rand.Rand, count Style) Style { return Style(r.IntN(int(count))) }
