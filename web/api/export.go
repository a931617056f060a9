package api

import (
	"cmp"
	"context"
	"net/url"
	"strconv"

	"hearsay/review"
	"hearsay/store"
	"hearsay/web/wire"
)

const maxExportFiles = 2000

// Export renders the approved claims that belong in the instruction files that a query names.
func (s *Service) Export(ctx context.Context, a Agent, call wire.Call, query url.Values) (out wire.ExportResponse, err error) {
	e, err := exportOf(query)
	if err != nil {
		return out, err
	}
	e.Call = a.call(call)
	blocks, err := s.store.Export(ctx, e)
	if err != nil {
		return out, err
	}
	out.Markdown, out.Claims = blocks[0].Markdown(), []wire.Claim{}
	for i, b := range blocks {
		if i == 0 || len(b.Claims)+b.LeftOut > 0 {
			out.Blocks = append(out.Blocks, wire.ExportBlock{Path: b.Path, Markdown: b.Markdown(), Claims: len(b.Claims), LeftOut: b.LeftOut})
		}
		for _, c := range b.Claims {
			out.Claims = append(out.Claims, wire.Claim{ID: c.ID})
		}
	}
	return out, nil
}

func exportOf(query url.Values) (e store.Export, err error) {
	paths, sizes := query["path"], query["own_bytes"]
	if len(paths) > maxExportFiles {
		return e, review.BadField("path", "path names %d files, and the limit is %d.", len(paths), maxExportFiles).Try("Name fewer.")
	}
	e.Files, e.Check = make([]review.ExportFile, max(1, len(paths))), query.Get("check") == "true"
	e.MaxBytes, err = byteCount("max_bytes", query.Get("max_bytes"))
	for i, path := range paths {
		if e.Files[i].Path = path; err == nil && i < len(sizes) {
			e.Files[i].OwnBytes, err = byteCount("own_bytes", sizes[i])
		}
	}
	return e, err
}

func byteCount(field, text string) (int, error) {
	n, err := strconv.ParseUint(cmp.Or(text, "0"), 10, 31)
	if err != nil {
		return 0, review.BadField(field, "%s is not a number of bytes.", field).Try("Send a whole number, or leave it out.")
	}
	return int(n), nil
}
