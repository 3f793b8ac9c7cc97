package terminal

import "testing"

func TestTable(t *testing.T) {
	got := Table([][]string{{"NAME", "N", "REMARK"}, {"z\u030cena", "100", "a\r\nb"}, {"肺炎", "7.5", "\x1b[2J\u202ec"}})
	want := "NAME    N  REMARK\n" + "z\u030cena  100  a b\n" + "肺炎  7.5  [2J c\n"
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
