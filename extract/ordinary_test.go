package extract_test

import (
	"testing"

	"casebook"
	"casebook/extract"
	"casebook/vocab"
)

// Invented sentences whose words share a stem with a term, are spelled like a
// short form, or are one slip away from a term.
var everyday = map[string][]string{
	"en": {
		"In addition, she entered the hospital with her tall husband.",
		"We met the consultant in conjunction with the secondary school.",
		"He is mobile, serves in the military and respected our advice.",
		"The ambulance crew was truly rigorous and exhaustive.",
		"A guard at the club threw the ball.",
		"The immune system and the nervous system are vital.",
		"The sinuses, the urethra and the appendix were seen.",
		"Social media are a singular way to keep a circadian routine.",
		"It was a double-blind study with a narrow aim.",
		"A man did his chores in Sept and took a serrated knife.",
		"The bleeding time and mass spectrometry of the strain were ordered.",
		"Genetic polymorphisms were constructed in the model.",
	},
	"it": {
		"L'ipotesi è che la prole sia andata in farmacia.",
		"Alla vigilia si è spostato sulla neve con la sua cara amica.",
		"Un'ansa del fiume, dopo una lite, a stento.",
		"I lattanti dormono a giorni alternati con allegria.",
		"Tace e suona la tromba sulla panca.",
		"A breve riceverò la lettera.",
		"Bisogna curare l'integrità del sensore.",
	},
	"es": {
		"Ha sido su intención, pese a todo, y se puso el abrigo.",
		"Con alegría y comprensión dijo que era lo mejor.",
		"La adición de un batido proteico es algo singular y costoso.",
		"Cambió la batería y miró el mapa del desierto.",
	},
	"fr": {
		"Son mari est sorti et ils sont sortis de la salle d'attente.",
		"Le retrait de la poule a atteint son but.",
		"Une famille marocaine paie l'addition.",
		"Ils servent du rhum au bal.",
	},
	"de": {
		"Es geht ihm gut und er hört den alten Schwager.",
		"Sie hat den Ring am Tor vergessen.",
		"Er holte die digitale Uhr, die Genese schien unklar.",
		"Der Gehilfe wirft den Ball in den Rauch.",
	},
	"cs": {
		"Otec spal a jeho zeť chce dort.",
		"S pomocí otce stěží přišel, má strach.",
		"Je to nápadně dávno, co měl psa.",
		"Opatření má pět částí s převahou první.",
	},
}

func TestEverydaySentencesNameNothingClinical(t *testing.T) {
	analyzer := extract.New(extract.Options{})
	for lang, sentences := range everyday {
		for _, sentence := range sentences {
			a, err := analyzer.Analyze(&casebook.Document{Lang: lang, Text: sentence})
			if err != nil {
				t.Fatal(err)
			}
			for _, m := range a.Mentions {
				if kind := m.Concept.Kind; kind.IsCondition() || kind == vocab.Drug || kind == vocab.Procedure {
					t.Errorf("%s %q: %q is read as %s", lang, sentence, a.Text(m.Range), m.Concept.ID)
				}
			}
		}
	}
}
