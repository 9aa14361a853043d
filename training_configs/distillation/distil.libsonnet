// Adds the teacher's file PICO_TEACHER to the training data of the config `student`.
// `reader` is 'distillation' for sentences and 'phrase_distillation' for phrases.
local corpora = import '../parts/corpora.libsonnet';
local setting = std.extVar('PICO_TEACHER');
local teacher = if setting != '' then setting else corpora.file('teacher.jsonl');
local get(object, key, default) = if std.objectHas(object, key) && object[key] != null then object[key] else default;
local named(path) = if std.isObject(path) then path else { gold: path };

function(student, reader, weight=1.0) student {
  local scored = [get(student, key, null) for key in ['validation_data_path', 'test_data_path']],
  dataset_reader+: {
    type: reader,
    teachers: { teacher: { weight: weight } },
    // Unlabelled text may well hold the abstracts that the student is scored on.
    exclude: std.set(get(student.dataset_reader, 'exclude', []) + std.filter(std.isString, scored)),
  },
  validation_dataset_reader: get(student, 'validation_dataset_reader', student.dataset_reader),
  train_data_path: named(student.train_data_path) { teacher: teacher },
}
