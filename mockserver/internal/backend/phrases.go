package backend

// A sentence is a row of slots, each filled with one of its options. A nil slot takes the topic.
type sentence [][]string

// A genre is the sentences that one kind of answer is made of.
type genre struct {
	opening sentence
	middle  []sentence
	closing sentence
}

var smallTalk = genre{
	opening: sentence{
		{"Hello!", "Hi there!", "Good to hear from you!", "Hello, and welcome!"},
		{" I’m doing well,", " All is well here,", " It’s a good day so far,", " I’m in fine form,"},
		{" thank you.", " thanks for asking.", " and I hope you are too.", " and glad of the company."},
	},
	middle: []sentence{{
		{"I can", "I’d be glad to", "Say the word and I’ll", "If you like, I can"},
		{" explain an idea,", " sketch a plan,", " draft a note,", " untangle a problem,"},
		{" tell a story", " weigh two options", " check your reasoning", " tidy a paragraph"},
		{" or just chat.", " or think aloud with you.", " or listen.", " or make a list."},
	}},
	closing: sentence{{"What’s on your mind?", "Where shall we start?", "How can I help?", "What are you working on?"}},
}

var advice = genre{
	opening: sentence{
		{"The short answer on", "My first thought on", "The usual advice on", "A good rule for", "One way to look at", "The key to"},
		nil,
		{" is to start small", " is to begin with an example", " is to ask what it is for", " is to find the simplest case", " is to learn the basics"},
		{" and build from there.", " and let the details follow.", " before anything else.", " and take it step by step.", " and stay curious."},
	},
	middle: []sentence{{
		{"Most of the", "Much of the", "Half of the", "Nearly all the"},
		{" difficulty", " confusion", " surprise", " interest"},
		{" comes from", " lies in", " hides in", " grows out of"},
		{" a few small details.", " words with two meanings.", " the edge cases.", " what goes unsaid."},
	}, {
		{"In practice,", "As a rule,", "More often than not,", "With luck,"},
		{" a quick sketch", " one honest experiment", " a second opinion", " a worked example"},
		{" teaches more than", " is worth more than", " beats", " gets you further than"},
		{" a week of reading.", " a perfect plan.", " any long debate.", " a clever theory."},
	}, {
		{"It helps to", "Try to", "Remember to", "Take a moment to"},
		{" write down what you expect,", " change one thing at a time,", " keep short notes,", " name your assumptions,"},
		{" then", " and only then", " and afterwards", " and later"},
		{" compare the results.", " look for a pattern.", " ask what is missing.", " decide what to keep."},
	}, {
		{"People who know", "Those who teach", "Newcomers to", "Good books on"},
		nil,
		{" tend to", " often", " sooner or later", " usually"},
		{" return to first principles.", " favour plain words.", " rely on a few habits.", " stress patience."},
	}, {
		{"There is a trade-off between", "You will have to balance", "Expect some tension between", "The art is in weighing"},
		{" speed", " simplicity", " ambition", " freedom"},
		{" and care,", " and depth,", " and cost,", " and order,"},
		{" and no one answer fits all.", " so choose on purpose.", " and that is fine.", " at least at first."},
	}, {
		{"When you get stuck,", "If progress slows,", "When in doubt,", "On a bad day,"},
		{" explain it to a friend", " take a short walk", " draw a picture", " go back one step"},
		{" and the next move", " and the real question", " and the weak spot", " and a better route"},
		{" will often appear.", " may become clear.", " tends to show itself.", " is easier to see."},
	}, {
		{"Over time,", "Before long,", "Little by little,", "After a few tries,"},
		{" the pieces", " the odd cases", " the separate ideas", " your notes"},
		{" begin to", " start to", " will", " seem to"},
		{" fit together.", " make sense.", " form a map.", " tell one story."},
	}},
	closing: sentence{
		{"Would you like", "Do you want", "Shall I give you", "Can I offer"},
		{" an example?", " more detail?", " a checklist?", " another angle?", " a summary?"},
	},
}

var story = genre{
	opening: sentence{
		{"One grey morning,", "Late one autumn,", "On the night of the flood,", "Long ago,"},
		{" a lighthouse keeper", " a young mapmaker", " a retired clockmaker", " a ferry pilot", " a sleepless baker"},
		{" found the words", " woke up whispering", " was handed a note that said", " bought a small box labelled"},
		nil,
		{" and could think of nothing else.", " and set out at once.", " and told no one.", " and locked up the house."},
	},
	middle: []sentence{{
		{"The road", "A narrow path", "The old canal", "A line of lanterns"},
		{" led past", " wound through", " ran beside", " climbed above"},
		{" sleeping orchards", " empty harbours", " fields of barley", " a ruined mill"},
		{" and into the hills.", " towards the sea.", " for three days.", " until the map ran out."},
	}, {
		{"At dusk", "Near midnight", "By noon", "At first light"},
		{" the wind", " a thin rain", " the fog", " a distant bell"},
		{" came over the water,", " rose from the valley,", " moved through the pines,", " found the village,"},
		{" and every door closed.", " and the birds fell silent.", " soft as a rumour.", " as if it had been sent for."},
	}, {
		{"A stranger", "An old woman", "A child with a kite", "The innkeeper"},
		{" had heard of", " laughed at the mention of", " drew a map to", " knew a song about"},
		nil,
		{" but would say no more.", " and pointed north.", " and asked for nothing in return.", " and put the kettle on."},
	}, {
		{"Behind", "Beneath", "Just past", "Inside"},
		{" the last gate", " a crooked tower", " the winter market", " an upturned boat"},
		{" lay", " waited", " stood", " glowed"},
		{" a room full of clocks.", " a garden no one had planted.", " a second, smaller moon.", " a table set for two."},
	}, {
		{"For a while", "For one long breath", "All that night", "Until the candle died"},
		{" nothing moved,", " no one spoke,", " the stars stood still,", " the tide held back,"},
		{" and then", " until at last", " and only then", " but in the end"},
		{" the key turned.", " someone began to hum.", " the snow began.", " a light came on."},
	}},
	closing: sentence{
		{"The way home", "The next spring", "The rest of the year", "Every morning since"},
		{" seemed shorter,", " felt brighter,", " passed gently,", " tasted of salt,"},
		{" and that was enough.", " and no one asked why.", " or so the story goes.", " and the door stayed open."},
	},
}

// dictation is what the speech model hears.
var dictation = []sentence{{
	{"Please", "Could someone", "Remind me to", "We need to"},
	{" send the notes", " book the room", " call the office", " check the figures", " water the plants"},
	{" before noon.", " on Tuesday.", " after lunch.", " this evening.", " next week."},
}, {
	{"The first draft", "The new schedule", "Yesterday’s test", "The kitchen"},
	{" looks", " seems", " turned out", " is"},
	{" better than expected.", " nearly ready.", " a little crowded.", " just fine."},
}, {
	{"I think", "It sounds like", "They said", "I hope"},
	{" the train", " the parcel", " our guest", " the rain"},
	{" will arrive early.", " is on the way.", " can wait a day.", " gets here by six."},
}}
