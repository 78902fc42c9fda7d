# Generated from kibitz/contracts/v1/lessons.proto by `make contracts`. Do not edit.

from abc import ABC, abstractmethod

from kibitz.contracts.rpc import Client, Servicer
from kibitz.contracts.v1 import lessons_pb2

_SERVICE = lessons_pb2.DESCRIPTOR.services_by_name["LessonService"]


class LessonClient(Client):
    async def put_lesson(self, request: lessons_pb2.Lesson) -> lessons_pb2.Lesson:
        return await self._caller.unary(_SERVICE.methods_by_name["PutLesson"], request, lessons_pb2.Lesson)

    async def list_lessons(self, request: lessons_pb2.ListLessonsRequest) -> lessons_pb2.LessonList:
        return await self._caller.unary(_SERVICE.methods_by_name["ListLessons"], request, lessons_pb2.LessonList)

    async def read_lessons(self, request: lessons_pb2.LessonReading) -> lessons_pb2.LessonReading:
        return await self._caller.unary(_SERVICE.methods_by_name["ReadLessons"], request, lessons_pb2.LessonReading)


class LessonServicer(Servicer, ABC):
    descriptor = _SERVICE

    @abstractmethod
    async def put_lesson(self, request: lessons_pb2.Lesson) -> lessons_pb2.Lesson: ...

    @abstractmethod
    async def list_lessons(self, request: lessons_pb2.ListLessonsRequest) -> lessons_pb2.LessonList: ...

    @abstractmethod
    async def read_lessons(self, request: lessons_pb2.LessonReading) -> lessons_pb2.LessonReading: ...
