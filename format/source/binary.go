package source

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// Limits on files that are read whole.
const (
	// MaxBinary bounds a workbook, a Word file or a PDF.
	MaxBinary = 256 << 20
	// MaxUnpacked bounds the parts of a workbook or a Word file, after decompression.
	MaxUnpacked = 1 << 30
	// MaxItems bounds the items of a form.
	MaxItems = 100_000
)

// ErrTooManyItems refuses a form of more than [MaxItems].
var ErrTooManyItems = fmt.Errorf("the form has more than the limit of %d items", MaxItems)

// The first bytes of binary formats.
const (
	zipMagic       = "PK\x03\x04"
	oldOfficeMagic = "\xd0\xcf\x11\xe0"
	pdfMagic       = "%PDF"
)

// IsOffice reports whether the file starts as a workbook or a Word file does.
func (f *File) IsOffice() bool { return f.magic == zipMagic || f.magic == oldOfficeMagic }

// IsPDF reports whether the file starts as a PDF does.
func (f *File) IsPDF() bool { return f.magic == pdfMagic }

// Bytes returns all of a binary file, however often it is called.
func (f *File) Bytes() ([]byte, error) {
	if f.whole == nil {
		data, err := io.ReadAll(io.LimitReader(f.raw, MaxBinary+1))
		if err != nil {
			return nil, err
		}
		f.whole = data
	}
	if len(f.whole) > MaxBinary {
		return nil, fmt.Errorf("larger than the limit of %d MB for a workbook, a Word file or a PDF; split it", MaxBinary>>20)
	}
	return f.whole, nil
}

// OpenOffice opens the archive that a workbook or a Word file is, if its parts are within [MaxUnpacked].
func OpenOffice(data []byte) (*zip.Reader, error) {
	if bytes.HasPrefix(data, []byte(oldOfficeMagic)) {
		return nil, errors.New("the file has a password, or is in the format of Office 97 to 2003; save it as .xlsx or .docx without a password")
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("not a whole .xlsx or .docx file (%w); save it again", err)
	}
	// Package zip fails on a part that is longer than it declares.
	var total uint64
	for _, part := range archive.File {
		if total += min(part.UncompressedSize64, MaxUnpacked+1); total > MaxUnpacked {
			return nil, fmt.Errorf("expands to more than the limit of %d MB; split it", MaxUnpacked>>20)
		}
	}
	return archive, nil
}
