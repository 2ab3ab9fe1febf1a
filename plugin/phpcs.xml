<?xml version="1.0"?>
<ruleset name="slotpress">
    <rule ref="PSR12">
        <!-- A must-use plugin is one file, which declares its code and also hooks it in. -->
        <exclude name="PSR1.Classes.ClassDeclaration.MultipleClasses"/>
        <exclude name="PSR1.Files.SideEffects"/>
        <!-- Names follow WordPress. -->
        <exclude name="PSR1.Methods.CamelCapsMethodName"/>
    </rule>
    <rule ref="Generic.PHP.RequireStrictTypes"/>
</ruleset>
