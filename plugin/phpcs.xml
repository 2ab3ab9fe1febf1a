<?xml version="1.0"?>
<ruleset name="slotpress">
    <rule ref="PSR12">
        <!-- Names follow WordPress. -->
        <exclude name="PSR1.Methods.CamelCapsMethodName"/>
    </rule>
    <rule ref="Generic.PHP.RequireStrictTypes"/>
</ruleset>
