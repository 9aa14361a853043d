"""The word lists behind sentence splitting. Case matters: `ms.` is a unit, `Ms.` a title."""

from __future__ import annotations


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Abbreviations, without their last full stop, that never end a sentence.
NEVER_FINAL = _listed("""
    vs Vs v.s e.g E.g eg i.e I.e ie cf Cf c.f viz approx Approx appr ca incl Incl excl esp Dr Drs
    Mr Mrs Ms Prof Profs Mt Ft Messrs Gen Rev Hon Sgt Capt Lt Assoc Asst subsp ssp var cv pv bv
    sv ser f.sp aff syn w.r.t a.k.a versus
""")

# Abbreviations that lead in to a number or a code, and otherwise are ordinary words.
BEFORE_NUMBER = _listed("""
    No no Nos nos Nr nr Fig fig Figs figs FIG Eq eq Eqs eqs Eqn Ref ref Refs refs Tab Vol vol pp
    Suppl suppl Sect Ch Chap Art Exp Expt Exps Expts Reg reg Cat cat Ver ver Pt Jan Feb Mar Apr
    Jun Jul Aug Sep Sept Oct Nov Dec max Max min Min avg Avg av est mol wt Rs Tk Gp gp Gr gr
""")

# Abbreviations that may end a sentence or not. So may single letters and forms like `i.v.`.
MAYBE_FINAL = _listed("""
    al etc Inc Ltd Co Corp Bros Pty Pvt Jr Sr St Ste Ave Dept Univ Inst Natl Hosp Govt spp sp nov
    resp Calif Minn Mass Ill Fla Conn Tex Wash Wis Mich Penn Pa Md Va Ga Colo Ariz Tenn Ind Mo
    Am Br Eur Int Med Clin Biol Chem Sci Res Engl Soc Acad Proc Ann Arch Psychol Pharmacol Physiol
    Staph Strep Str Ps Cl An Ae Cx Lb Sal inj Inj tab caps conc temp iv im ip sc po bid tid qid
""")

# Shortened units. A stray full stop after one is common: "10 mg. daily".
UNITS = _listed("""
    mg kg mcg ug µg μg ng gm ml mL dl dL cc cm mm nm mmol mEq min mins sec secs hr hrs wk wks
    mo mos yr yrs lb lbs oz ft in ms msec Hg pts
""")

# Lower-cased words after which a lone letter or a small number is a name: "vitamin D", "week 4".
NAMING_WORDS = _listed("""
    vitamin vitamins group groups arm arms hepatitis type types class grade stage phase part cohort
    degrees degree factor protein cyclosporin cyclosporine ciclosporin amphotericin mitomycin
    polymyxin penicillin cystatin troponin cytochrome immunoglobulin apolipoprotein lipoprotein
    kinase substance toxin influenza serotype serogroup genotype subtype schedule regimen treatment
    drug diet site centre center hospital ward unit category level model method protocol study
    trial experiment table figure appendix panel lead chromosome complex cyclin cathepsin annexin
    concanavalin coenzyme week day month year visit cycle session period zone formula product
    condition version form option strain sample
""")

# Words that leave a phrase open, so that no sentence ends just after the next word.
OPENING_WORDS = _listed("""
    of with by for from to than that and or but a an either both versus vs. after before between
    whereas while when only about approximately
""")

# Capitalised, these almost always start a sentence rather than continue a name.
STARTERS = _listed("""
    A About According Accordingly Across Additionally After Afterwards All Also Although Among An
    Analyses Analysis Another Any As At Based Because Before Between Both But By Compared
    Consequently Conversely Currently Data Despite Does Do During Each Eight Eighty Eleven Even
    Every Few Fifteen Fifty Finally Findings First Five Following For Forty Four From Further
    Furthermore Given Half He Hence Her Here His How However If Importantly In Instead
    Interestingly Is It Its Little Many Meanwhile More Moreover Most Much Neither Nevertheless Next
    Nine Ninety No None Not Notably Of On Once One Only Other Others Our Outcomes Over Overall
    Participants Patients Previous Recent Recently Results Second Seven Seventy Several She
    Similarly Since Six Sixty Some Subjects Subsequently Such Taken Ten That The Their Then There
    Thereafter Therefore These They Thirty This Those Though Three Through Thus To Together Twelve
    Twenty Two Under Unlike Until Upon Using We What When Where Whereas Whether Which While Why
    With Within Without Yet
""")

# Finite verbs that do not end in "ed".
VERBS = _listed("""
    is are was were has have had do does did can cannot could may might must shall should will
    would became began came drew fell felt found gave got grew held kept led left lost made met
    ran rose said saw spent took underwent went withdrew wore wrote show shows suggest suggests
    remain remains include includes appear appears seem seems indicate indicates occur occurs
    causes affects reduces improves provides requires plays varies vary differ differs describe
    describes compares examines
""")

# A verb after one of these belongs to a clause that continues the sentence.
SUBORDINATORS = _listed("that which who whom whose when where while whereas if because to as than")

# Species names that authors wrongly capitalise: "H. Pylori".
EPITHETS = _listed("""
    Pylori Coli Aureus Difficile Albicans Aeruginosa Pneumoniae Tuberculosis Falciparum Vivax
    Influenzae Elegans Cerevisiae Epidermidis Faecalis Faecium Mutans Gingivalis Trachomatis
    Gonorrhoeae Pyogenes Baumannii Acnes Rhamnosus Reuteri Acidophilus Boulardii Fumigatus Gondii
    Mansoni Cruzi Aegypti Typhi Typhimurium Enteritidis Jejuni Monocytogenes Subtilis Avium Bovis
""")
