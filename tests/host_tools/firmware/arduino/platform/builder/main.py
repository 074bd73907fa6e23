from SCons.Script import DefaultEnvironment

env = DefaultEnvironment()
env.Replace(CC="cc", CXX="c++")
env.Default(env.BuildProgram())
