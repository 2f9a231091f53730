package reports

// Edition numbers this build's set of checks. It rises with each release that adds or corrects one.
const Edition = 2
