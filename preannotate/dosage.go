package preannotate

import (
	"strings"

	"casebook/text"
)

// dosageAt returns the end of what says how much is taken and how often, or zero:
// "1-0-1", "2x denně 1 tbl", "two tablets three times a day", "q8h".
func (f *finder) dosageAt(i int) int {
	end := f.dosagePartAt(i)
	for next := end; next > 0 && f.onLine(end); {
		at := end
		if f.word(at) == "." && f.glued(at) && f.phraseAt(f.form, at-1) > 0 {
			at++ // the dot of "tbl."
		}
		// A second regimen is another dosage.
		if next = f.dosagePartAt(at); next > 0 && f.regimenAt(at, true) == 0 && f.onLine(at) {
			end = next
		} else {
			break
		}
	}
	return end
}

func (f *finder) dosagePartAt(i int) int {
	if end := f.regimenAt(i, true); end > 0 {
		return f.past(f.form, end)
	}
	if end := f.phraseAt(f.dosage, i); end > 0 {
		return f.withDot(end)
	}
	if every := f.phraseAt(f.every, i); every > 0 {
		count := f.countAt(every)
		if end := f.past(f.interval, max(every, count)); count > 0 && end > count {
			return end
		}
	}
	count := f.countAt(i)
	if count == 0 {
		return 0
	}
	if times := f.past(f.times, count); times > count {
		if each := f.countAt(times); each > 0 && f.glued(times) && len(f.word(times)) == 1 {
			times = f.past(f.form, each) // "2x1 tbl"
		}
		if f.word(times) == "/" {
			return f.past(f.interval, times+1)
		}
		return f.past(f.dosage, times)
	}
	if end := f.past(f.form, count); end > count {
		return end
	}
	return 0
}

// countAt returns the end of a small number, a fraction or a range of them, or zero.
func (f *finder) countAt(i int) int {
	end := max(f.portionAt(i), f.phraseAt(f.number, i))
	if end > 0 && f.word(end) == "-" {
		return max(end, f.portionAt(end+1))
	}
	return end
}

// portionAt returns the end of 1, 0,5, 1/2 or ½, or zero.
func (f *finder) portionAt(i int) int {
	word := f.word(i)
	if !f.is(i, text.Number) {
		if len(word) > 2 && word[0] >= '1' && word[0] <= '3' && strings.ContainsAny(word, "/⁄") {
			return i + 1
		}
		return 0
	}
	if whole, _, _ := strings.Cut(strings.Replace(word, ",", ".", 1), "."); len(whole) > 2 {
		return 0
	}
	if len(word) == 1 && f.word(i+1) == "/" && len(f.word(i+2)) == 1 && f.is(i+2, text.Number) && f.word(i+2) > word {
		return i + 3
	}
	return i + 1
}

// regimenAt returns the end of the portions for morning, noon, evening and night, as in
// "1-0-1" or "1/2-0-0-1", or zero. Away from a drug, two digits would make it a date.
func (f *finder) regimenAt(i int, afterDrug bool) int {
	if f.word(i-1) == "-" && f.is(i-2, text.Number) && f.glued(i) || f.glued(i) && f.word(i-1) == "/" {
		return 0
	}
	end, portions := i-1, 0
	for ; portions == 0 || f.word(end) == "-" && f.onLine(end); portions++ {
		next := f.portionAt(end + 1)
		if next == 0 && portions >= 3 && !f.is(end+1, text.Number) {
			break // a dash before a remark
		}
		if next == 0 || !afterDrug && len(f.word(end+1)) == 2 && f.is(end+1, text.Number) {
			return 0
		}
		end = next
	}
	if portions < 3 || portions > 5 {
		return 0
	}
	return end
}
