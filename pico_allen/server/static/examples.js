// Invented abstracts. None of these studies took place.

export const EXAMPLES = [
  {
    name: "Drug trial",
    title: "Melatonin to prevent delirium after hip fracture surgery: an invented example",
    abstract:
      "Delirium is common after hip fracture and is associated with longer hospital stays. " +
      "We aimed to determine whether melatonin prevents delirium in older adults after surgery. " +
      "In this randomised, double-blind trial, we enrolled 412 patients aged 65 years or older with hip fracture at six hospitals. " +
      "Participants were assigned to oral melatonin 5 mg or placebo nightly for five days. " +
      "The primary outcome was the incidence of delirium within seven days. " +
      "Secondary outcomes were sleep quality and length of hospital stay. " +
      "Delirium occurred in 18% of the melatonin group and 27% of the placebo group (risk ratio 0.67, 95% CI 0.46 to 0.96). " +
      "Length of stay did not differ, and adverse events were similar in both groups. " +
      "Melatonin reduced postoperative delirium and may be a simple addition to routine care.",
  },
  {
    name: "With headings",
    title: "Nurse-led text messages for adolescents with asthma: an invented example",
    abstract:
      "BACKGROUND: Many adolescents with asthma do not take their inhaled corticosteroids. " +
      "OBJECTIVE: To test whether nurse-led text messages improve adherence. " +
      "METHODS: We randomised 186 adolescents with persistent asthma from 14 general practices. " +
      "They received either daily text messages with a monthly call from a nurse, or usual care, for six months. " +
      "We measured adherence with electronic dose counters, and asthma control by questionnaire. " +
      "RESULTS: Mean adherence was 71% with messages and 54% with usual care (p < 0.001). " +
      "Asthma control improved slightly, and emergency visits were rare in both groups. " +
      "CONCLUSIONS: Text messages improved adherence, but larger trials are needed to show an effect on exacerbations.",
  },
  {
    name: "Unfinished draft",
    title: "Aquatic exercise for knee osteoarthritis: an invented example",
    abstract:
      "The aim of this study was to compare aquatic exercise with land-based exercise in women with knee osteoarthritis. " +
      "Ninety women aged 50 to 75 years were randomly allocated to twelve weeks of supervised aquatic exercise or land-based exercise. " +
      "Knee pain and walking distance were assessed at baseline and at twelve weeks. " +
      "Pain scores fell by 2.1 points with aquatic exercise and by 1.4 points with land-based exercise (p = 0.03). " +
      "Walking distance increased by 42 m and 39 m, respectively (p = 0.71).",
  },
];
