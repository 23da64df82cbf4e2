(function_item name: (_) @name parameters: (_) @parameters return_type: (_)? @type body: (_) @body) @definition.function
(function_signature_item name: (_) @name parameters: (_) @parameters return_type: (_)? @type) @definition.function
[(struct_item name: (_) @name) (union_item name: (_) @name)] @definition.class
((enum_item name: (_) @name) @definition.enum (#set! members "public"))
((enum_variant name: (_) @name body: (ordered_field_declaration_list)? @type) @definition.class (#set! members "public"))
((trait_item name: (_) @name bounds: (_)? @bases) @definition.interface (#set! members "public"))
((impl_item trait: (_) @bases type: (_) @name) @definition.extension (#set! members "public") (#set! modifier "override"))
(impl_item !trait type: (_) @name) @definition.extension
(mod_item name: (_) @name) @definition.module
((type_item name: (_) @name type: (_) @type) @definition.type (#set! modifier "alias"))
(associated_type name: (_) @name) @definition.type
(field_declaration name: (_) @name type: (_) @type) @definition.variable
(const_item name: (_) @name type: (_) @type value: (_)? @body) @definition.constant
(static_item name: (_) @name type: (_) @type) @definition.constant
((macro_definition name: (_) @name) @definition.macro (#set! modifier "global"))
(macro_invocation (token_tree ["struct" "enum" "trait"] . (identifier) @name @definition.class) (#set! modifier "macro"))

(use_declaration) @import
[(string_literal) (raw_string_literal) (char_literal)] @literal
[(line_comment) (block_comment)] @comment
(attribute_item) @leading
