package deid

import (
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"casebook"
)

// Each case has its identifiers in «guillemets», and is read as a note of its own.
var ruleCases = map[string][]string{
	"en": {
		"«Xiomara Quintanilla» presented with cough. «Quintanilla» was febrile.",
		"«Zephyrine» is a 54-year-old teacher. «Ozias» denies pain.",
		"PATIENT «JOHN SMITH» WAS SEEN BY DR «BAKER» AT «MERCY HOSPITAL» ON «MAY 5» FOR CHEST PAIN.",
		"Mr. «Parkinson», «93», has Parkinson's disease. Mrs. «Down» has Down syndrome. Ms «He» came.",
		"Seen by «A. Blum», RN and «Blessing Chukwu» NP. Drs. «Ito» and «Vance» agree.",
		"«BROWN,MARY» «92»F. Age: «94». She is «101». A «ninety-three»-year-old man. An 89-year-old man. Temp 101F.",
		"Call «555.123.4567» ext «221», or «(617) 555-0199», or «+44 20 7946 0958», or «6175550199».",
		"IP «192.168.1.20», «john_doe99@mail.co.uk», «http://x.org/a?b=1», SSN «123 45 6789».",
		"Seen «5-Mar-21», «05MAR2021», «March '21», «Sept. 3rd», «2021/03/05», «20210305», «2021-03-05T10:22:00Z», «3/2021» and «12/26».",
		"Lives at «742 Evergreen Terrace Apt 3B», «Springfield», «IL» «62704», and at «10 downing street», «london».",
		"Name: «Ng Wai Kit»\nSurname    «Featherstonehaugh»\nFirst name - «Ignatius»\nPatient: «Cook Adam»\nDrug name: Aspirin",
		"Mr «Feather-\nstone» is well. «Featherstone» left with Dr.\n«Hope Long».",
		"«Jake Thompson» has a positive Thompson test. «Garcia»'s tumor grew. Wells 3, Murphy negative.",
		"We met «Ozymandra», who had a cuffless Shiley tube for Purtscher's retinopathy. She gets Coreg with her aspirin.\nKind regards,\n«Gideon»",
		"Mental Health: stable. General Surgery consulted. Normal Sinus Rhythm. Started Lopressor, Coreg and Imdur. May take Advil.",
		"Hb 9.1 g/dl, 1-0-1, 120/80, T2N0M0, I25.10, 100000 IU, 2019-2021, 1:1000, 5/5 strength, MoCA 12/30, white blood cell 12,000/mm3.",
		"ATT PHYS: «RAGHUNATHAN,VIDYA» MD  AGE/SX:«92»/F  ACCT#«V00981223»   UNIT#«M0044817»\nD: «11/04/23» 1610 «VR»/«kmb»",
		"spoke w/ husband «inigo» on «9th jan». lives in «naperville». ileo-colic anastomosis, wooden splinter. -«jt» rn",
		"| Name | DOB | Ward | Consultant |\n|---|---|---|---|\n| «Wood, Hunter» | «9 Sep 61» | ICU | «Long» |\n\nName | Dose\nTrop | 4\nZorvex | 5 mg",
		"Seen by Dr«Ahn» with «Faith» (daughter) on «Christmas Day». Mr «Rusty» (\"«Big Red»\") «Stone» turned «ninety-one».",
		"<p>Patient: <b>«Ren&eacute;e Th&eacute;riault»</b></p>Mr «Aber\u200bnathy», tel «６１７-５５５-０１９９», «bw [at] example [dot] com», «03/09/2024»14:02",
		"PID|1||«00481122»||«VANTERPOOL^ODESSA^M»||«19490217»|F\nFound at «44.9778, -93.2650» on her «100th» birthday. See «delacroix»_«marcel».pdf",
		"Discussed with «April» and «李明». Coronary angiography by «Dhillon»: stent. Seen Thurs «3/14», born on «1 4 62». Instagram: «wren.sl_02»\n1. «Young, Mark» 45M",
		"Next visit on the «24th». The 5th rib hurts. Moved to «Flat 2», «12 Elm Street».\nRequester: «Vaccarezza»/«Traverso»",
		"Mrs «Throssell», «08/01/1932», «2 Saltings Walk», «Tollesbury». On «5 May 2021», Stage 2, Gleason 7.",
		"Yours sincerely\n«Gwilym ap Rhys»\nSecretary: «Pam»",
		"She has MS. She had MR Angiography for E. coli sepsis in 2021, and takes vitamin D. Hepatitis B. Next visit soon.",
	},
	"cs": {
		"pan «kratochvil» z «pelhrimova» ma inr 5, dcera «jarmila» se pta. bydlime v «rumburku».",
		"Jméno;Narozen;Obec;Lékař\n«Holub Přemysl»;«1.2.48»;«Křtiny»;«Tichá»",
		"Příjmení ........ «Veselý»\nObec ........ «Lom»\nBytem «nám. Míru 12/3a». Č. chor. «4412/23».",
		"Pac. «Vomáčka» přijat. «Vomáčkovi» podán Ringer. S «Vomáčkou» hovořeno. «VOMÁČKOVÁ» a «vomáčka».",
		"«Jan Němec», nar. «1950». «Němcovi» bylo lépe. «Pavla Černého» vyšetřil MUDr. «Malý», malý výpotek.",
		"«Hlavsa Kryšpín» «650101/1234» přeložen z «Rumburka» do «FN Motol», na ARO. Dle sestry «Bílé».",
		"Alzheimerova choroba, Downův syndrom, m. Bechtěrev, Holterovo monitorování, Romberg III, Apgar 9-10-10, K 4.2. Tritace 5 mg 1-0-0.",
		"Pacientka «Suchá» byla přijata. «Masarykův onkologický ústav», «Husova 12», «Brno».",
		"Dne «5.3.» kontrola, «12/2019» CMP, «III/2020», «5.III.2020», «3».-«5.6.2022», «95»letý.",
	},
	"de": {
		"herr «brettschneider» hat inr 5, gesehen von «kowalczyk». Herr «M Ü L L E R» ist «dreiundneunzig» Jahre alt.",
		"BETT 4 «KLEINSCHMIDT» NÜCHTERN. VERLEGT NACH «PIRMASENS».\nHdz.:«M.Roth»/«kl»",
		"Heute mit «Schneider» gesprochen. «Koch» berichtet. Der Maurer hustet. Er kommt aus «Wolgast». Resektion nach Hartmann, Naht mit Vicryl.",
		"Mit Sozialarbeiterin «Kottke» und «Ortrun Schulze zur Wiesch» an «Heiligabend». Am 3. Tag besser.",
		"Die Söhne «Detlev» und «Ingolf» kommen. Oberbauchsono und Schluckversuch folgen.",
		"Hr. «Wunderlich» klagt über Schmerzen. Fr. «Klein» Blut abgenommen. Herr «Müller», auch «MUELLER».",
		"Eine Frau Mitte vierzig. 45-jährige Frau. Schmerzen seit gestern. Am Abend 2 Tabletten. Zum Ausschluss 2 Proben. Hoffmann-Tinel-Zeichen. Der Befund von «Notburga Gschwandt» liegt vor.",
		"«Kunigunde Zwiebelhofer» stellte sich vor. Mit ihrer Tochter «Swantje» aus «Oberammergau», «Goethestr. 5».",
	},
	"es": {"CAMA 4 «CAÑIZARES» EN AYUNAS CON SU SOBRINA «UXIA». Ingresado del «28/2» al «4/3».", "Dña. «Nekane», NIE «X1234567L», vive en «Villarrobledo» («Albacete»). Por vía oral 2 veces. Hb de 9.1. Fuerza de 5/5. Tumor renal de Zellweger. Se comenta con «Echeverri». Acude: «Wilson Cedeño Loor»."},
	"fr": {"Marié, deux enfants.", "VUE AVEC SA FILLE «MARIE».", "Sa compagne «Marie-Ange» aide. Contrôle le «10.04» avec le Dr «M.-L.Sizun». Sigmoïdectomie selon Hartmann.", "Joindre au «02 98 52 60 60».", "M. «DUPONT Jean» et le Dr «Le Bras», «3 place de l'Église». Mise en place de 2 drains. Maladie de Crohn."},
	"it": {"COGNOME «SCOGNAMIGLIO» NOME «ASSUNTA»\nVALORI DI CREATININA COMPRESI NELLA NORMA.", "il sig «lo bue» ha inr 5. Nato nel '«31». Targa «FG 123 HJ».", "Sig. «D'Amico», «RSSMRA80A01H501U», «95»enne, «via garibaldi 12», «Forlimpopoli» («FC»). Per via endovenosa 2 g. Terapia a domicilio: Pariet."},
}

func bracketed(doc *casebook.Document) string {
	var out strings.Builder
	done := 0
	for _, s := range doc.Spans {
		out.WriteString(doc.Text[done:s.Start] + "«" + doc.Text[s.Start:s.End] + "»")
		done = s.End
	}
	return out.String() + doc.Text[done:]
}

func TestRules(t *testing.T) {
	spellings := map[string]func(string) string{
		"as written":     func(s string) string { return s },
		"decomposed":     norm.NFD.String,
		"CRLF":           strings.NewReplacer("\n", "\r\n").Replace,
		"word-processed": strings.NewReplacer(" ", "\u00a0", "'", "’").Replace,
	}
	for code, cases := range ruleCases {
		for name, spell := range spellings {
			for _, want := range cases {
				want = spell(want)
				doc := &casebook.Document{ID: "n", Lang: code, Text: strings.NewReplacer("«", "", "»", "").Replace(want)}
				if got := bracketed(deidentify(t, Options{Mode: Mark}, doc)[0]); got != want {
					t.Errorf("%s, %s:\n got %s\nwant %s", code, name, got, want)
				}
			}
		}
	}
}
