package review

// CommonRuleHolders is how many people must hold a private rule before each is
// asked to propose it. With fewer, the question would give the other one away.
const CommonRuleHolders = 3
