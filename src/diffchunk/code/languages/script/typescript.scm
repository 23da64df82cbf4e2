(function_declaration name: (_) @name parameters: (_) @parameters return_type: (_)? @type body: (_) @body) @definition.function
(generator_function_declaration name: (_) @name parameters: (_) @parameters return_type: (_)? @type body: (_) @body) @definition.function
(function_signature name: (_) @name parameters: (_) @parameters return_type: (_)? @type) @definition.function
(method_definition name: (_) @name parameters: (_) @parameters return_type: (_)? @type body: (_) @body) @definition.function
(method_signature name: (_) @name "?"? @optional parameters: (_) @parameters return_type: (_)? @type) @definition.function
(abstract_method_signature name: (_) @name parameters: (_) @parameters return_type: (_)? @type) @definition.function
(variable_declarator name: (identifier) @name !type
  value: (_ parameters: (_) @parameters return_type: (_)? @type body: (_) @body)) @definition.function
(public_field_definition name: (_) @name !type
  value: (_ parameters: (_) @parameters return_type: (_)? @type body: (_) @body)) @definition.function
(public_field_definition name: (_) @name type: (_)? @type value: (_)? @value) @definition.variable
(property_signature name: (_) @name "?"? @optional type: (_)? @type) @definition.variable
((variable_declarator name: (identifier) @name !type value: (object) @value) @definition.variable (#set! members "public"))
(variable_declarator !type value: (object (pair key: (property_identifier) @name
  value: (_ parameters: (_) @parameters return_type: (_)? @type body: (_) @body)) @definition.function))
(variable_declarator name: (identifier) @name type: (_)? @type value: (_)? @value) @definition.variable
(required_parameter [(accessibility_modifier) (override_modifier) "readonly"] pattern: (identifier) @name type: (_)? @type) @definition.attribute
(optional_parameter [(accessibility_modifier) (override_modifier) "readonly"] pattern: (identifier) @name type: (_)? @type) @definition.attribute

((abstract_class_declaration name: (_) @name (class_heritage)? @bases) @definition.class (#set! members "public"))
((interface_declaration name: (_) @name (extends_type_clause)? @bases) @definition.interface (#set! members "public"))
((type_alias_declaration name: (_) @name value: (object_type)) @definition.interface (#set! members "public"))
((type_alias_declaration name: (_) @name value: (_) @type) @definition.type (#set! modifier "alias") (#set! members "public"))
((enum_declaration name: (_) @name) @definition.enum (#set! members "public"))
(enum_body name: (_) @name @definition.constant)
(enum_assignment name: (_) @name) @definition.constant
[(internal_module name: (_) @name) (module name: (_) @name)] @definition.module

(type_annotation) @scope
(template_literal_type) @literal
