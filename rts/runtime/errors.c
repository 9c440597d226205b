/* The failures that ABC code reports. */
#include "exit.h"
#include "node.h"

void clean_match_error(Word rule, Word module)
{
    const Text *rule_name = clean_descriptor_name(rule), *module_name = clean_descriptor_name(module);
    clean_fail("rule '%.*s' in module '%.*s' does not match", (int)rule_name->length, rule_name->bytes,
               (int)module_name->length, module_name->bytes);
}

void clean_selector_error(void) { clean_fail("selector does not match"); }
void clean_cycle_error(void) { clean_fail("cycle in spine: a value depends on itself"); }
void clean_type_error(void) { clean_fail("type error"); }

void clean_unsupported(const Text *what)
{
    clean_fail("not supported on this target: %.*s", (int)what->length, what->bytes);
}
